package io.weft.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import ch.randelshofer.fastdoubleparser.JavaFloatParser;
import io.weft.api.Target;
import java.util.Arrays;
import java.util.Locale;

/**
 * Parses one line of LibSVM: {@code label[:weight] [qid:N] index:value ... [# comment]}. For one
 * thread.
 */
final class LibSvmParser {
  private static final String FORM = "Write each row as: label index:value index:value";
  private static final String LINE_ENDS = "End lines with \\n or \\r\\n, not with \\r alone";
  private static final int EXACT_DIGITS = 7;
  private static final byte[] QID = "qid:".getBytes(ISO_8859_1);

  private final Target target;
  private long[] keys = new long[64];
  private float[] values = new float[64];
  private int entries;

  private byte[] line = new byte[0];
  private int lineFrom;
  private int lineTo;

  LibSvmParser(Target target) {
    this.target = target;
  }

  /** Whether the line is more than blanks and a comment, and so must be parsed or refused. */
  static boolean isRow(byte[] bytes, int from, int to) {
    int at = firstToken(bytes, from, to);
    int end = trimEnd(bytes, at, to);
    return at < end && (bytes[at] != '#' || hasReturn(bytes, at, end));
  }

  /** Adds a line for which {@link #isRow} holds to a block. */
  void parse(byte[] bytes, int from, int to, BlockWriter block) throws BadLineException {
    line = bytes;
    lineFrom = firstToken(bytes, from, to);
    lineTo = trimEnd(bytes, lineFrom, to);
    int end = tokenEnd(lineFrom);
    int colon = lineFrom;
    while (colon < end && bytes[colon] != ':') {
      colon++;
    }
    float label = label(lineFrom, colon);
    float weight = colon < end ? weight(colon + 1, end) : 1;
    entries = 0;
    int at = skipBlanks(bytes, end, lineTo);
    while (at < lineTo && bytes[at] != '#') {
      at = skipBlanks(bytes, entry(at), lineTo);
    }
    if (hasReturn(bytes, at, lineTo)) {
      throw new BadLineException(
          "the comment " + quote(at, lineTo) + " runs past a carriage return", LINE_ENDS);
    }
    sortEntries();
    dropMissing();
    if (target == Target.BINARY) {
      block.noteBinaryLabel(label);
      label = label == 1 ? 1 : 0;
    }
    block.add(label, weight, keys, values, entries);
  }

  private float label(int from, int to) throws BadLineException {
    float label = number(from, to);
    if (!Float.isFinite(label)) {
      throw malformed(
          "the label " + quote(from, to) + " is not a finite number",
          "Start each row with its label");
    }
    if (target == Target.BINARY && label != 1 && label != 0 && label != -1) {
      throw new BadLineException(
          "the label " + quote(from, to) + " is not 1, 0 or -1",
          "Write the two classes as 1 and 0, or as +1 and -1, or train a regression");
    }
    return label;
  }

  private float weight(int from, int to) throws BadLineException {
    float weight = number(from, to);
    if (!Float.isFinite(weight) || weight < 0) {
      throw malformed(
          "the weight " + quote(from, to) + " is not a finite number of 0 or more",
          "Start each row with label or label:weight");
    }
    return weight;
  }

  /** Takes the token at {@code from} and returns its end. */
  private int entry(int from) throws BadLineException {
    byte[] bytes = line;
    long key = 0;
    int at = from;
    for (; at < lineTo && isDigit(bytes[at]); at++) {
      int digit = bytes[at] - '0';
      if (key >= Long.MAX_VALUE / 10 && key > (Long.MAX_VALUE - digit) / 10) {
        throw new BadLineException(
            "the index in " + quote(from, tokenEnd(at)) + " is above " + Long.MAX_VALUE,
            "Keep indices within 63 bits");
      }
      key = key * 10 + digit;
    }
    int end = tokenEnd(at);
    if (at == from || at == end || bytes[at] != ':') {
      if (isQueryId(from, end)) {
        return end;
      }
      throw malformed(quote(from, end) + " is not index:value with an index of 0 or more", FORM);
    }
    float value = number(at + 1, end);
    if (!Float.isFinite(value)) {
      checkMissing(from, at + 1, end, value);
    }
    if (entries == keys.length) {
      keys = Arrays.copyOf(keys, 2 * entries);
      values = Arrays.copyOf(values, 2 * entries);
    }
    keys[entries] = key;
    values[entries++] = value;
    return end;
  }

  private boolean isQueryId(int from, int to) {
    int id = from + QID.length;
    if (id >= to || !Arrays.equals(line, from, id, QID, 0, QID.length)) {
      return false;
    }
    return !Float.isNaN(number(id, to));
  }

  /** Refuses a value that is not finite, unless it is spelled {@code nan}. */
  private void checkMissing(int token, int from, int to, float value) throws BadLineException {
    String word = text(skipSign(from, to), to).toLowerCase(Locale.ROOT);
    if (Float.isInfinite(value) || word.equals("inf") || word.equals("infinity")) {
      throw new BadLineException(
          "the value in " + quote(token, to) + " is infinite or too large for a 32-bit float",
          "Scale or clip it, or write nan if it is missing");
    }
    if (!word.equals("nan")) {
      throw malformed(
          "the value in " + quote(token, to) + " is not a number",
          "Write a decimal number, or nan if it is missing");
    }
  }

  /** The decimal number in the range, or NaN for anything else. */
  private float number(int from, int to) {
    if (to - from > EXACT_DIGITS) {
      return anyNumber(from, to);
    }
    // Digits and scale are both exact in a float, so one division rounds correctly.
    int digits = 0;
    int scale = 0;
    for (int at = from; at < to; at++) {
      if (isDigit(line[at])) {
        digits = digits * 10 + (line[at] - '0');
        scale *= 10;
      } else if (line[at] == '.' && scale == 0 && at > from) {
        scale = 1;
      } else {
        return anyNumber(from, to);
      }
    }
    return from == to ? Float.NaN : scale == 0 ? (float) digits : (float) digits / (float) scale;
  }

  private float anyNumber(int from, int to) {
    // The library reads Java's literals, which may also be words, hexadecimal or end in f or d.
    int first = skipSign(from, to);
    if (first == to
        || !isDigitOrPoint(line[first])
        || !isDigitOrPoint(line[to - 1])
        || (to - first > 1 && (line[first + 1] | 0x20) == 'x')) {
      return Float.NaN;
    }
    try {
      return JavaFloatParser.parseFloat(line, from, to - from);
    } catch (NumberFormatException e) {
      return Float.NaN;
    }
  }

  /** Shell sort: in place over both arrays, and as quick as insertion on a short row. */
  private void sortEntries() {
    int sorted = 1;
    while (sorted < entries && keys[sorted - 1] <= keys[sorted]) {
      sorted++;
    }
    if (sorted >= entries) {
      return;
    }
    int gap = 1;
    while (gap < entries / 9) {
      gap = 3 * gap + 1;
    }
    for (; gap > 0; gap /= 3) {
      for (int i = gap; i < entries; i++) {
        long key = keys[i];
        float value = values[i];
        int j = i;
        for (; j >= gap && keys[j - gap] > key; j -= gap) {
          keys[j] = keys[j - gap];
          values[j] = values[j - gap];
        }
        keys[j] = key;
        values[j] = value;
      }
    }
  }

  /** Drops NaN values from the sorted entries, and refuses a repeated index even among them. */
  private void dropMissing() throws BadLineException {
    int kept = 0;
    long previous = -1;
    for (int i = 0; i < entries; i++) {
      if (keys[i] == previous) {
        throw new BadLineException(
            "index " + previous + " is repeated in " + quote(lineFrom, lineTo),
            "Give each index once in a row, adding up its values if that is what they mean");
      }
      previous = keys[i];
      if (!Float.isNaN(values[i])) {
        keys[kept] = previous;
        values[kept++] = values[i];
      }
    }
    entries = kept;
  }

  /** A refusal whose advice names the line's real format where that can be told. */
  private BadLineException malformed(String what, String advice) {
    String start = text(lineFrom, Math.min(lineTo, lineFrom + 4096));
    if (start.chars().anyMatch(c -> c < ' ' && c != '\t' && c != '\r')) {
      return new BadLineException(
          what,
          "This is not UTF-8 text: save it as such, or give a compressed file its suffix, such as"
              + " .gz");
    }
    if (start.contains("\r")) {
      return new BadLineException(what, LINE_ENDS);
    }
    boolean hasSeparator = start.contains(",") || start.contains(";") || start.contains("\t");
    if (hasSeparator && !start.contains(":")) {
      return new BadLineException(
          what,
          "This looks like CSV: convert it to LibSVM, which is label index:value index:value");
    }
    return new BadLineException(what, advice);
  }

  private String quote(int from, int to) {
    return Quote.of(line, from, to);
  }

  private String text(int from, int to) {
    return new String(line, from, to - from, ISO_8859_1);
  }

  private int tokenEnd(int from) {
    int at = from;
    while (at < lineTo && (line[at] > '#' || !(isBlank(line[at]) || line[at] == '#'))) {
      at++;
    }
    return at;
  }

  private int skipSign(int from, int to) {
    return from < to && (line[from] == '+' || line[from] == '-') ? from + 1 : from;
  }

  /** Skips a byte-order mark on any line, since joining files leaves theirs in the middle. */
  private static int firstToken(byte[] bytes, int from, int to) {
    boolean hasMark =
        to - from >= 3
            && bytes[from] == (byte) 0xef
            && bytes[from + 1] == (byte) 0xbb
            && bytes[from + 2] == (byte) 0xbf;
    return skipBlanks(bytes, hasMark ? from + 3 : from, to);
  }

  private static int skipBlanks(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && isBlank(bytes[at])) {
      at++;
    }
    return at;
  }

  private static int trimEnd(byte[] bytes, int from, int to) {
    int end = to;
    while (end > from && (isBlank(bytes[end - 1]) || bytes[end - 1] == '\r')) {
      end--;
    }
    return end;
  }

  /** In a file whose lines end in a bare return, one comment would swallow all later rows. */
  private static boolean hasReturn(byte[] bytes, int from, int to) {
    for (int at = from; at < to; at++) {
      if (bytes[at] == '\r') {
        return true;
      }
    }
    return false;
  }

  private static boolean isBlank(byte b) {
    return b == ' ' || b == '\t';
  }

  private static boolean isDigit(byte b) {
    return b >= '0' && b <= '9';
  }

  private static boolean isDigitOrPoint(byte b) {
    return isDigit(b) || b == '.';
  }
}
