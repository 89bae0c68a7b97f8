package io.weft.data.csv;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterables;
import io.weft.data.file.BadInputException;
import io.weft.data.format.FileHead;
import io.weft.data.schema.Cell;
import io.weft.data.schema.InputExcerpt;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Works out the delimiter, the quoting and the decimal mark from the tops of CSV files. */
final class DialectSniffer {
  private static final List<String> DELIMITERS = List.of(",", "\t", ";", "|", "\001");
  private static final Pattern COMMA_FRACTION = Pattern.compile("[-+]?\\d+,\\d+([eE][-+]?\\d+)?");
  private static final Pattern POINT_FRACTION = Pattern.compile("[-+]?\\d*\\.\\d+([eE][-+]?\\d+)?");

  private DialectSniffer() {}

  /**
   * A first dialect, of which only the delimiter and the quoting are inferred.
   *
   * @param typed the value of {@code --delimiter}, if it is given
   */
  static Dialect draft(List<FileHead> heads, @Nullable String typed) throws IOException {
    return withQuoting(heads, typed != null ? parse(typed) : delimiter(heads.get(0)));
  }

  /** The delimiter that gives the most records the same number of cells. */
  private static String delimiter(FileHead head) throws IOException {
    Comparator<TrialParse> better =
        Comparator.comparingDouble(TrialParse::agreement)
            .thenComparingDouble(TrialParse::numbers)
            .thenComparingInt(TrialParse::width);
    String text = head.text();
    String best = head.file().bareName().endsWith(".tsv") ? "\t" : ",";
    TrialParse bestTrial = TrialParse.of(head, withQuoting(List.of(head), best));
    for (String delimiter : DELIMITERS) {
      if (!delimiter.equals(best) && text.contains(delimiter)) {
        TrialParse trial = TrialParse.of(head, withQuoting(List.of(head), delimiter));
        if (trial.agreement() > 0 && better.compare(trial, bestTrial) > 0) {
          best = delimiter;
          bestTrial = trial;
        }
      }
    }
    return best;
  }

  /**
   * The dialect with this delimiter and the quoting that gives fewer faults. On a tie, a file named
   * {@code part-*} is taken to be Spark's, which escapes with backslashes.
   */
  private static Dialect withQuoting(List<FileHead> heads, String delimiter) throws IOException {
    int lead = 0;
    for (FileHead head : heads) {
      if (head.text().contains("\\\"")) {
        lead += TrialParse.of(head, Dialect.of(delimiter, Dialect.Quoting.DOUBLED)).faults();
        lead -= TrialParse.of(head, Dialect.of(delimiter, Dialect.Quoting.BACKSLASH)).faults();
      }
    }
    boolean isSparks = heads.get(0).file().bareName().startsWith("part-");
    boolean hasBackslashes = lead > 0 || (lead == 0 && isSparks);
    return Dialect.of(
        delimiter, hasBackslashes ? Dialect.Quoting.BACKSLASH : Dialect.Quoting.DOUBLED);
  }

  /**
   * Infers the decimal mark of a dialect that allows either. It is the comma if some cell can only
   * be a fraction with a comma, and none can only be a fraction with a point.
   */
  static Cell.DecimalMark mark(List<FileHead> heads, Dialect dialect) throws IOException {
    if (dialect.mark() == Cell.DecimalMark.POINT) {
      return dialect.mark();
    }
    boolean hasComma = false;
    Cell cell = new Cell(Cell.DecimalMark.POINT);
    for (FileHead head : heads) {
      for (String text : Iterables.concat(TrialParse.of(head, dialect).rows())) {
        cell.setText(text);
        if (POINT_FRACTION.matcher(text).matches() && !cell.mayHaveThousands('.')) {
          return Cell.DecimalMark.MOSTLY_POINT;
        }
        hasComma |= COMMA_FRACTION.matcher(text).matches() && !cell.mayHaveThousands(',');
      }
    }
    return hasComma ? Cell.DecimalMark.MOSTLY_COMMA : Cell.DecimalMark.MOSTLY_POINT;
  }

  private static String parse(String typed) throws BadInputException {
    String text =
        switch (Ascii.toLowerCase(typed)) {
          case "\\t", "tab" -> "\t";
          case "\\001", "\\x01", "\\u0001" -> "\001";
          default -> typed;
        };
    if (text.isEmpty()
        || CharMatcher.anyOf("\"\r\n\0").matchesAnyOf(text)
        || (text.length() > 1 && text.startsWith(" "))) {
      throw new BadInputException(
          "--delimiter takes tab, \\t, \\001 or any text without a quote, a line break or a space before it; not %s."
              .formatted(InputExcerpt.of(typed)));
    }
    return text;
  }
}
