package io.weft.data.csv;

import com.google.common.collect.Iterables;
import io.weft.data.file.BadInputException;
import io.weft.data.format.Columns;
import io.weft.data.format.FileHead;
import io.weft.data.format.ReadOptions;
import io.weft.data.schema.CellSyntax;
import io.weft.data.schema.InputExcerpt;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What the tops of CSV files show.
 *
 * @param names the header's names; without a header, an empty one for each column
 */
public record CsvFormat(Dialect dialect, List<String> names) {
  /**
   * Finds the table in the first head.
   *
   * @param mentioned the columns that the options or the model name
   * @throws BadInputException if the user seems to be wrong about the header
   */
  public static CsvFormat of(List<FileHead> heads, ReadOptions reading, Set<String> mentioned)
      throws IOException {
    FileHead head = heads.get(0);
    checkLineEnds(head);
    char delimiter = DialectSniffer.delimiter(head, reading.delimiter());
    Dialect draft = Dialect.of(delimiter, DialectSniffer.quoting(heads, delimiter));
    TrialParse trial = TrialParse.of(head, draft);
    Columns.checkCount(head.file(), trial.width());
    Dialect dialect =
        new Dialect(
            draft.delimiter(),
            draft.quoting(),
            DialectSniffer.mark(heads, draft),
            reading.header(),
            CellSyntax.areNumbers(column(trial.rows(), 0)));
    List<List<String>> records = trial.records();
    int top =
        Iterables.indexOf(
            records, cells -> !PreambleDetector.isTitle(cells, trial.width(), dialect));
    if (top < 0) {
      throw refuse(head, "has no table in its first lines. Check --delimiter, and its quotes");
    }
    List<String> first = records.get(top);
    List<List<String>> rows =
        records.stream().skip(top + 1L).filter(cells -> cells.size() == trial.width()).toList();
    if (!reading.header()) {
      if (first.size() == trial.width() && looksLikeHeader(first, rows)) {
        throw refuse(
            head,
            "seems to have a header: " + InputExcerpt.names(first, 5) + ". Leave out --no-header");
      }
      return new CsvFormat(dialect, Collections.nCopies(trial.width(), ""));
    }
    if (first.stream().noneMatch(cell -> mentioned.contains(cell) && CellSyntax.isWord(cell))
        && looksLikeData(first, rows)) {
      // A header of another width than the rows has been taken for a title. The rows are at fault.
      List<String> above = top == 0 ? List.of() : records.get(top - 1);
      if (above.size() > 1
          && 2 * above.size() >= first.size()
          && above.stream().allMatch(CellSyntax::isWord)) {
        return new CsvFormat(dialect, PreambleDetector.names(above));
      }
      throw refuse(
          head,
          "has a header that looks like data: "
              + InputExcerpt.names(first, 5)
              + ". If it has no header, give --no-header and name columns by number from 1;"
              + " otherwise use words for names");
    }
    return new CsvFormat(dialect, PreambleDetector.names(first));
  }

  private static void checkLineEnds(FileHead head) throws BadInputException {
    String text = head.text().strip();
    if (text.contains("\r") && !text.contains("\n")) {
      throw refuse(head, "ends its lines with \\r alone. End them with \\n or \\r\\n");
    }
  }

  /** Whether it has numbers wherever rows do, or else mostly words that their columns repeat. */
  private static boolean looksLikeData(List<String> first, List<List<String>> rows) {
    int repeated = 0;
    for (int i = 0; i < first.size(); i++) {
      List<String> column = column(rows, i);
      if (CellSyntax.isWord(first.get(i)) && CellSyntax.areNumbers(column)) {
        return false;
      }
      repeated += CellSyntax.isWord(first.get(i)) && column.contains(first.get(i)) ? 1 : 0;
    }
    List<String> numbers = first.stream().filter(CellSyntax::isNumber).toList();
    // The names that pandas gives to columns without any.
    boolean isCounting =
        numbers.size() > 3
            && IntStream.range(0, numbers.size())
                .allMatch(i -> numbers.get(i).equals(Integer.toString(i)));
    return numbers.isEmpty() ? 2 * repeated > first.size() : !isCounting;
  }

  /** Whether it has words above all columns of numbers, and there are several. */
  private static boolean looksLikeHeader(List<String> first, List<List<String>> rows) {
    int[] numeric =
        IntStream.range(0, first.size())
            .filter(i -> CellSyntax.areNumbers(column(rows, i)))
            .toArray();
    return numeric.length > 1
        && Arrays.stream(numeric).allMatch(i -> CellSyntax.isWord(first.get(i)));
  }

  private static List<String> column(List<List<String>> rows, int index) {
    return rows.stream().map(cells -> cells.get(index)).toList();
  }

  private static BadInputException refuse(FileHead head, String predicate) {
    return new BadInputException(head.file().path() + " " + predicate + ".");
  }
}
