package io.weft.data.csv;

import com.google.common.base.Ascii;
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
  private static final List<Character> DELIMITERS = List.of(',', '\t', ';', '|', '\001');
  private static final Pattern COMMA_FRACTION = Pattern.compile("[-+]?\\d+,\\d+([eE][-+]?\\d+)?");
  private static final Pattern POINT_FRACTION = Pattern.compile("[-+]?\\d*\\.\\d+([eE][-+]?\\d+)?");

  private DialectSniffer() {}

  static char delimiter(FileHead head, @Nullable String typed) throws IOException {
    if (typed != null) {
      return parse(typed);
    }
    Comparator<TrialParse> better =
        Comparator.comparingDouble(TrialParse::agreement)
            .thenComparingDouble(TrialParse::numbers)
            .thenComparingInt(TrialParse::width);
    String text = head.text();
    char best = head.file().bareName().endsWith(".tsv") ? '\t' : ',';
    TrialParse bestTrial = trial(head, best);
    for (char delimiter : DELIMITERS) {
      if (delimiter != best && text.indexOf(delimiter) >= 0) {
        TrialParse trial = trial(head, delimiter);
        if (trial.agreement() > 0 && better.compare(trial, bestTrial) > 0) {
          best = delimiter;
          bestTrial = trial;
        }
      }
    }
    return best;
  }

  /** The quoting with fewer faults. Where the sample shows none, Spark's parts get Spark's. */
  static Dialect.Quoting quoting(List<FileHead> heads, char delimiter) throws IOException {
    int lead = 0;
    for (FileHead head : heads) {
      if (head.text().contains("\\\"")) {
        lead += TrialParse.of(head, Dialect.of(delimiter, Dialect.Quoting.DOUBLED)).faults();
        lead -= TrialParse.of(head, Dialect.of(delimiter, Dialect.Quoting.BACKSLASH)).faults();
      }
    }
    boolean isSparks = heads.get(0).file().bareName().startsWith("part-");
    return lead > 0 || (lead == 0 && isSparks)
        ? Dialect.Quoting.BACKSLASH
        : Dialect.Quoting.DOUBLED;
  }

  /** A comma, if some cell proves that it marks a fraction and none that a point does. */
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

  private static TrialParse trial(FileHead head, char delimiter) throws IOException {
    return TrialParse.of(head, Dialect.of(delimiter, quoting(List.of(head), delimiter)));
  }

  private static char parse(String typed) throws BadInputException {
    String text =
        switch (Ascii.toLowerCase(typed)) {
          case "\\t", "tab" -> "\t";
          case "\\001", "\\x01", "\\u0001" -> "\001";
          default -> typed;
        };
    if (text.length() != 1 || text.charAt(0) >= 0x80 || "\"\r\n\0".contains(text)) {
      throw new BadInputException(
          "--delimiter takes one ASCII character other than a quote or a line break, or tab, \\t"
              + " or \\001; not "
              + InputExcerpt.of(typed)
              + ".");
    }
    return text.charAt(0);
  }
}
