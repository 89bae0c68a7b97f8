package io.weft.data.libsvm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.weft.data.file.LineReader;
import io.weft.data.file.Swar;
import io.weft.data.format.InputLayout;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Cell;
import io.weft.data.schema.Decimal;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Labels;
import io.weft.data.schema.Row;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Parses one line of LibSVM: {@code label[:weight] [qid:N] index:value ... [# comment]}. For one
 * thread.
 */
final class LibSvmParser {
  private static final String FORM = "Write each row as: label index:value index:value";
  private static final String LINE_ENDS = "End lines with \\n or \\r\\n, not with \\r alone";
  private static final Pattern TABLE = Pattern.compile("[,;|\t\001]");
  private static final Pattern PAIR = Pattern.compile("(^|[ \t])\\d+:[^\\s:,;|]*(\\s|$)");
  private static final byte[] QID = "qid:".getBytes(ISO_8859_1);

  private final InputLayout layout;
  private final Labels labels;
  private final Cell label = new Cell(Cell.DecimalMark.POINT);

  private byte[] line = new byte[0];
  private int lineFrom;
  private int lineTo;

  LibSvmParser(InputLayout layout, Labels labels) {
    this.layout = layout;
    this.labels = labels;
  }

  /** Whether the line has delimiters and no index:value. */
  static boolean looksLikeTable(String line) {
    return TABLE.matcher(line).find() && !PAIR.matcher(line).find();
  }

  /** Whether the line is more than blanks and a comment, and so must be parsed or refused. */
  static boolean isRow(byte[] bytes, int from, int to) {
    int at = firstToken(bytes, from, to);
    int end = trimEnd(bytes, at, to);
    return at < end && (bytes[at] != '#' || hasReturn(bytes, at, end));
  }

  /** Parses a line for which {@link #isRow} holds. */
  void parse(byte[] bytes, int from, int to, Row row) throws BadRowException {
    line = bytes;
    lineFrom = firstToken(bytes, from, to);
    lineTo = trimEnd(bytes, lineFrom, to);
    int end = tokenEnd(lineFrom);
    int colon = LineReader.find(bytes, lineFrom, end, (byte) ':');
    row.clear();
    if (lacksLabel(colon, end)) {
      end = lineFrom;
    } else {
      checkLabel(colon);
      row.weight = colon < end && layout.labelled() ? weight(colon + 1, end) : 1;
    }
    int at = skipBlanks(bytes, end, lineTo);
    while (at < lineTo && bytes[at] != '#') {
      at = skipBlanks(bytes, entry(at, row), lineTo);
    }
    if (hasReturn(bytes, at, lineTo)) {
      throw BadRowException.fatal(
          "the comment " + quote(at, lineTo) + " runs past a carriage return", LINE_ENDS);
    }
    row.sort();
    dropMissing(row);
    // Last, so that a bad row adds no class.
    if (layout.readsLabel()) {
      label.setText(bytes, lineFrom, colon);
      row.label = labels.read(label, null);
    }
  }

  private boolean lacksLabel(int colon, int end) {
    if (layout.readsLabel() || layout.hasWeightedLabels() || colon == end) {
      return false;
    }
    int at = lineFrom;
    while (at < colon && Decimal.isDigit(line[at])) {
      at++;
    }
    return at == colon || isQueryId(lineFrom, end);
  }

  /** A label may be a word, but not a whole row of some other format. */
  private void checkLabel(int end) throws BadRowException {
    boolean isWord = end > lineFrom;
    for (int at = lineFrom; at < end; at++) {
      byte b = line[at];
      isWord &= b != ',' && b != ';' && b != '|' && (b < 0 || b > ' ');
    }
    if (!isWord) {
      throw malformed(
          "the label " + quote(lineFrom, end) + " is not one number or word",
          "Start each row with its label");
    }
  }

  private float weight(int from, int to) throws BadRowException {
    float weight = number(from, to);
    if (!Float.isFinite(weight) || weight < 0) {
      throw malformed(
          "the weight " + quote(from, to) + " is not a finite number of 0 or more",
          "Start each row with label or label:weight");
    }
    return weight;
  }

  /** Takes the token at {@code from} and returns its end. */
  private int entry(int from, Row row) throws BadRowException {
    byte[] bytes = line;
    long key = 0;
    int at = from;
    if (from + Long.BYTES <= lineTo && Decimal.isDigit(bytes[from])) {
      long word = Swar.at(bytes, from);
      at += Swar.digits(word);
      key = Swar.number(word, at - from);
      // The commonest entry by far.
      if (at + 2 < lineTo && bytes[at] == ':' && bytes[at + 1] == '1' && bytes[at + 2] == ' ') {
        row.add(0, key, 1);
        return at + 2;
      }
    }
    for (; at < lineTo && Decimal.isDigit(bytes[at]); at++) {
      int digit = bytes[at] - '0';
      if (key >= Long.MAX_VALUE / 10 && key > (Long.MAX_VALUE - digit) / 10) {
        throw new BadRowException(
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
    row.add(0, key, value);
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
  private void checkMissing(int token, int from, int to, float value) throws BadRowException {
    String word = text(skipSign(from, to), to).toLowerCase(Locale.ROOT);
    if (Float.isInfinite(value) || Decimal.isInfinity(word)) {
      throw new BadRowException(
          "the value in " + quote(token, to) + " is infinite or too large for a 32-bit float",
          "Scale or clip it, or write nan if it is missing");
    }
    if (!word.equals("nan")) {
      throw malformed(
          "the value in " + quote(token, to) + " is not a number",
          "Write a decimal number, or nan if it is missing");
    }
  }

  private float number(int from, int to) {
    return Decimal.parse(line, from, to);
  }

  /** Drops NaN values from the sorted entries, and refuses a repeated index even among them. */
  private void dropMissing(Row row) throws BadRowException {
    long[] keys = row.keys;
    float[] values = row.values;
    int kept = 0;
    long previous = -1;
    for (int i = 0; i < row.entries; i++) {
      if (keys[i] == previous) {
        throw new BadRowException(
            "index " + previous + " is repeated in " + quote(lineFrom, lineTo),
            "Give each index once in a row, adding up its values if that is what they mean");
      }
      previous = keys[i];
      if (!Float.isNaN(values[i])) {
        keys[kept] = previous;
        values[kept++] = values[i];
      }
    }
    row.entries = kept;
  }

  /** A refusal whose advice names the line's real format where that can be told. */
  private BadRowException malformed(String what, String advice) {
    String start = text(lineFrom, Math.min(lineTo, lineFrom + 4096));
    if (start.chars().anyMatch(c -> c < ' ' && c != '\t' && c != '\r' && c != 1)) {
      return new BadRowException(
          what,
          "This is not UTF-8 text: save it as such, or give a compressed file its suffix, such as"
              + " .gz");
    }
    if (start.contains("\r")) {
      return BadRowException.fatal(what, LINE_ENDS);
    }
    if (looksLikeTable(start)) {
      return new BadRowException(what, "This looks like CSV: if it is, give --format csv");
    }
    return new BadRowException(what, advice);
  }

  private String quote(int from, int to) {
    return InputExcerpt.of(line, from, to);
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

  private static int firstToken(byte[] bytes, int from, int to) {
    return skipBlanks(bytes, LineReader.skipByteOrderMark(bytes, from, to), to);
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
}
