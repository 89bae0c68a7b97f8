package io.weft.data.libsvm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.weft.data.file.InputFile;
import io.weft.data.file.LineReader;
import io.weft.data.format.InputLayout;
import io.weft.data.format.ReadContext;
import io.weft.data.format.RowSource;
import io.weft.data.format.TextRecords;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Cell;
import io.weft.data.schema.ColumnParser;
import io.weft.data.schema.Decimal;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Labels;
import io.weft.data.schema.Row;
import io.weft.data.schema.Swar;
import java.io.IOException;
import java.util.Arrays;
import java.util.regex.Pattern;

/**
 * The rows of a LibSVM file, one a line: {@code label[:weight] [qid:N] index:value ... [#
 * comment]}. For one thread.
 */
final class LibSvmRows extends TextRecords implements RowSource {
  private static final String FORM = "Write each row as: label index:value index:value";
  private static final String LINE_ENDS = "End lines with \\n or \\r\\n, not with \\r alone";
  private static final Pattern TABLE = Pattern.compile("[,;|\t\001]");
  private static final Pattern PAIR = Pattern.compile("(^|[ \t])\\d+:[^\\s:,;|]*(\\s|$)");
  private static final Pattern NAN = Pattern.compile("(?i)[-+]?nan");
  private static final int FLAG_END = ':' | ('1' << Byte.SIZE) | (' ' << (2 * Byte.SIZE));
  private static final int FLAG_END_BYTES = 3;
  private static final int INFINITE_BITS = Float.floatToRawIntBits(Float.POSITIVE_INFINITY);
  private static final byte[] QID = "qid:".getBytes(ISO_8859_1);

  private final InputLayout layout;
  private final Labels labels;
  private final boolean hasWeightedLabels;
  private final Cell label = new Cell(Cell.DecimalMark.POINT);

  /** The current line without blanks at its ends, as {@link #isRow} found it. */
  private byte[] line = new byte[0];

  private int lineFrom;
  private int lineTo;

  LibSvmRows(InputFile file, ReadContext context) throws IOException {
    super(file, context.opener());
    layout = context.layout();
    labels = context.labels();
    hasWeightedLabels = layout.syntax(LibSvmFormat.Syntax.class).hasWeightedLabels();
  }

  /** Whether the line has delimiters and no index:value. */
  static boolean looksLikeTable(String line) {
    return TABLE.matcher(line).find() && !PAIR.matcher(line).find();
  }

  /** Whether the line is more than blanks and a comment, and so must be parsed or refused. */
  @Override
  protected boolean isRow() {
    line = lines.bytes();
    lineTo = lines.to();
    lineFrom = skipBlanks(lines.textFrom());
    while (lineTo > lineFrom && (isBlank(line[lineTo - 1]) || line[lineTo - 1] == '\r')) {
      lineTo--;
    }
    return lineFrom < lineTo && (line[lineFrom] != '#' || hasReturn(lineFrom));
  }

  @Override
  public void parse(Row row) throws BadRowException {
    byte[] bytes = line;
    int end = tokenEnd(lineFrom);
    int colon = LineReader.find(bytes, lineFrom, end, (byte) ':');
    row.clear();
    if (lacksLabel(colon, end)) {
      end = lineFrom;
    } else {
      checkLabel(colon);
      row.weight = colon < end && layout.labelled() ? weight(colon + 1, end) : 1;
    }
    int at = skipBlanks(flags(skipBlanks(end), row));
    while (at < lineTo && bytes[at] != '#') {
      at = skipBlanks(entry(at, row));
    }
    if (hasReturn(at)) {
      throw BadRowException.fatal(
          "the comment " + quote(at, lineTo) + " runs past a carriage return", LINE_ENDS);
    }
    if (!isPlain(row)) {
      row.sort();
      dropMissing(row);
    }
    // The label is read last, so that a bad row cannot add a class.
    if (layout.readsLabel()) {
      label.setText(bytes, lineFrom, colon);
      row.label = labels.read(label, null, false);
    }
  }

  private boolean lacksLabel(int colon, int end) {
    if (layout.readsLabel() || hasWeightedLabels || colon == end) {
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
    float weight = Decimal.parse(line, from, to);
    if (!Float.isFinite(weight) || weight < 0) {
      throw malformed(
          "the weight " + quote(from, to) + " is not a finite number of 0 or more",
          "Start each row with label or label:weight");
    }
    return weight;
  }

  /**
   * Adds the entries from {@code from} on for as long as they are {@code index:1}, by far the
   * commonest kind, with at most 8 digits and a space after them. Returns where it stopped.
   */
  private int flags(int from, Row row) {
    byte[] bytes = line;
    long[] keys = row.keys;
    int first = row.entries;
    int count = first;
    int at = from;
    // Indices rise, so most have as many digits as the one before. The inner loop counts on that,
    // and need not wait for one entry's length to read the next.
    for (int before = -1; count > before && at < bytes.length - Long.BYTES; ) {
      before = count;
      int digits = Swar.digits(Swar.at(bytes, at));
      int length = digits + FLAG_END_BYTES;
      int last = digits == 0 ? -1 : Math.min(lineTo - length, bytes.length - 2 * Long.BYTES);
      for (; at <= last && count < keys.length; at += length) {
        long word = Swar.at(bytes, at);
        if (Swar.digits(word) != digits || (Swar.at(bytes, at + digits) & 0xffffff) != FLAG_END) {
          break;
        }
        keys[count++] = Swar.number(word, digits);
      }
    }
    Arrays.fill(row.values, first, count, 1);
    row.entries = count;
    return at;
  }

  /**
   * Adds the {@code index:value} at {@code from} to the row, or notes a {@code qid:N}, and returns
   * where the token ends.
   */
  private int entry(int from, Row row) throws BadRowException {
    byte[] bytes = line;
    long key = 0;
    int at = from;
    if (from + Long.BYTES <= lineTo && Decimal.isDigit(bytes[from])) {
      long word = Swar.at(bytes, from);
      at += Swar.digits(word);
      key = Swar.number(word, at - from);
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
        label.setText(bytes, from + QID.length, end);
        row.group = ColumnParser.groupOf(label, "qid");
        return end;
      }
      throw malformed(quote(from, end) + " is not index:value with an index of 0 or more", FORM);
    }
    float value = end == at + 2 && bytes[at + 1] == '1' ? 1 : Decimal.parse(line, at + 1, end);
    if (!Float.isFinite(value)) {
      checkMissing(from, at + 1, end, value);
    }
    row.add(0, key, value);
    return end;
  }

  private boolean isQueryId(int from, int to) {
    int id = from + QID.length;
    return id < to
        && Arrays.equals(line, from, id, QID, 0, QID.length)
        && !Float.isNaN(Decimal.parse(line, id, to));
  }

  /** Refuses a value that is not finite, unless it is spelled {@code nan}. */
  private void checkMissing(int token, int from, int to, float value) throws BadRowException {
    String word = text(from, to);
    if (Float.isInfinite(value) || Decimal.isInfinity(word)) {
      throw new BadRowException(
          "the value in " + quote(token, to) + " is infinite or too large for a 32-bit float",
          "Scale or clip it, or write nan if it is missing");
    }
    if (!NAN.matcher(word).matches()) {
      throw malformed(
          "the value in " + quote(token, to) + " is not a number",
          "Write a decimal number, or nan if it is missing");
    }
  }

  /** Whether the indices rise and no value is missing, as in nearly every row. */
  private static boolean isPlain(Row row) {
    long falls = 0;
    int nans = 0;
    long previous = -1;
    for (int i = 0; i < row.entries; i++) {
      falls |= row.keys[i] - 1 - previous;
      previous = row.keys[i];
      nans |= INFINITE_BITS - (Float.floatToRawIntBits(row.values[i]) & Integer.MAX_VALUE);
    }
    return (falls | nans) >= 0;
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
    return new BadRowException(
        what, looksLikeTable(start) ? "This looks like CSV: if it is, give --format csv" : advice);
  }

  private String quote(int from, int to) {
    return InputExcerpt.of(line, from, to);
  }

  private String text(int from, int to) {
    return new String(line, from, to - from, ISO_8859_1);
  }

  private int tokenEnd(int from) {
    int at = from;
    if (from + Long.BYTES <= lineTo) {
      at += Swar.findBelow(Swar.at(line, from), '#' + 1);
    }
    while (at < lineTo && (line[at] > '#' || !(isBlank(line[at]) || line[at] == '#'))) {
      at++;
    }
    return at;
  }

  private int skipBlanks(int from) {
    int at = from;
    while (at < lineTo && isBlank(line[at])) {
      at++;
    }
    return at;
  }

  /**
   * Whether the rest of the line holds a carriage return. In a file whose lines end in that alone,
   * one comment would swallow all later rows.
   */
  private boolean hasReturn(int from) {
    return LineReader.find(line, from, lineTo, (byte) '\r') < lineTo;
  }

  private static boolean isBlank(byte b) {
    return b == ' ' || b == '\t';
  }
}
