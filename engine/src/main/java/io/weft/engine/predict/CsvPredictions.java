package io.weft.engine.predict;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import io.weft.data.schema.Cell;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Predictions as CSV, with a header. An id keeps its bytes, whatever their encoding, so the text is
 * built with one character for each byte.
 */
// Commons Text, which replaces Lang's StringEscapeUtils, is not in Hadoop 3.1.
@SuppressWarnings("deprecation")
final class CsvPredictions implements PredictionWriter {
  private static final CharMatcher NEEDS_QUOTES = CharMatcher.anyOf(",\"\r\n").precomputed();
  private static final CharMatcher SIGN = CharMatcher.anyOf("+-@");
  private static final CharMatcher CALL = CharMatcher.anyOf("(|!");
  private static final int BUFFERED_CHARACTERS = 1 << 15;

  private final OutputStream out;
  private final int ids;
  private final StringBuilder text = new StringBuilder();
  private long escaped;

  CsvPredictions(OutputStream out, PredictionColumns columns) throws IOException {
    this.out = out;
    ids = columns.ids();
    add(new ArrayList<>(columns.names()));
  }

  @Override
  public void add(List<@Nullable Object> row) throws IOException {
    int start = text.length();
    for (int i = 0; i < row.size(); i++) {
      Object value = row.get(i);
      if (i >= ids && value instanceof Number score) {
        appendScore(score.doubleValue());
      } else if (value != null) {
        appendText(new String(Cell.bytesOf(value), ISO_8859_1));
      }
      text.append(',');
    }
    text.setLength(text.length() - 1);
    // A lone empty cell is quoted, because CSV readers skip a blank line.
    text.append(text.length() == start ? "\"\"\n" : "\n");
    if (text.length() >= BUFFERED_CHARACTERS) {
      flush();
    }
  }

  @Override
  public long finish() throws IOException {
    flush();
    return escaped;
  }

  private void flush() throws IOException {
    out.write(text.toString().getBytes(ISO_8859_1));
    text.setLength(0);
  }

  private void appendText(String given) {
    boolean isFormula =
        given.startsWith("=")
            || (!given.isEmpty() && SIGN.matches(given.charAt(0)) && CALL.matchesAnyOf(given));
    escaped += isFormula ? 1 : 0;
    String cell = isFormula ? "'" + given : given;
    text.append(NEEDS_QUOTES.matchesAnyOf(cell) ? StringEscapeUtils.escapeCsv(cell) : cell);
  }

  /**
   * A score has a float's precision, since models compute in floats. A whole number, such as a
   * cluster's, gets no fraction.
   */
  private void appendScore(double value) {
    if (value == (int) value) {
      text.append((int) value);
    } else {
      text.append((float) value);
    }
  }
}
