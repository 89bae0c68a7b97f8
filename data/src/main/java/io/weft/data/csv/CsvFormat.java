package io.weft.data.csv;

import com.google.common.collect.Iterables;
import io.weft.core.HumanReadable;
import io.weft.data.file.BadInputException;
import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import io.weft.data.format.Columns;
import io.weft.data.format.FileHead;
import io.weft.data.format.FormatReader;
import io.weft.data.format.InputLayout;
import io.weft.data.format.LayoutInference;
import io.weft.data.format.ReadContext;
import io.weft.data.format.RowSource;
import io.weft.data.format.TextRecords;
import io.weft.data.schema.CellSyntax;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** CSV, TSV and other delimited text. The first lines of a few files show how it is written. */
public final class CsvFormat implements FormatReader {
  /**
   * A comment line. A # before a letter or digit does not start one, since a cell may be a colour
   * such as #ff0000.
   */
  private static final Pattern COMMENT = Pattern.compile("#(?!\\p{Alnum})[^\r]*");

  @Override
  public boolean isSplittable() {
    return true;
  }

  @Override
  public @Nullable InputLayout inferLayout(LayoutInference input) throws IOException {
    List<FileHead> heads = FileHead.sample(input, COMMENT);
    if (heads.isEmpty()) {
      return null;
    }
    FileHead head = heads.get(0);
    String text = head.text().strip();
    if (text.contains("\r") && !text.contains("\n")) {
      throw head.file().refuse("ends its lines with \\r alone. End them with \\n or \\r\\n");
    }
    Dialect draft = DialectSniffer.draft(heads, input.options().delimiter());
    TrialParse trial = TrialParse.of(head, draft);
    Columns.checkCount(head.file(), trial.width());
    Dialect dialect =
        new Dialect(
            draft.delimiter(),
            draft.quoting(),
            DialectSniffer.mark(heads, draft),
            input.options().header(),
            CellSyntax.areNumbers(column(trial.rows(), 0)));
    List<String> names = columnNames(head.file(), trial, dialect, input);
    Columns columns = new Columns(head.file(), names, dialect.header());
    for (InputFile part : dialect.header() ? input.parts() : List.<InputFile>of()) {
      Set<String> known = Set.copyOf(names);
      List<List<String>> records =
          part.equals(head.file())
              ? List.of()
              : TrialParse.of(FileHead.read(part, input.opener(), COMMENT), dialect).records();
      List<String> header =
          Iterables.find(records, cells -> PreambleDetector.isHeader(cells, known), null);
      if (header != null) {
        columns.addPart(part, PreambleDetector.names(header));
      }
    }
    return input.table(columns, dialect);
  }

  @Override
  public RowSource open(InputFile file, ReadContext context) throws IOException {
    return new CsvRows(file, context);
  }

  /**
   * Infers the dialect for each file separately, since a program's files need not be parts of one
   * table.
   */
  @Override
  public TextRecords openUnparsed(InputFile file, FileOpener opener, boolean header)
      throws IOException {
    FileHead head = FileHead.read(file, opener, COMMENT);
    Dialect draft = DialectSniffer.draft(List.of(head), null);
    // The head may be cut off inside a quoted cell. Any faults beyond that one show that the file's
    // quotes are ordinary text.
    boolean isQuoted = TrialParse.of(head, draft).faults() <= TrialParse.UNCLOSED_QUOTE_FAULTS;
    Dialect.Quoting quoting = isQuoted ? draft.quoting() : Dialect.Quoting.NONE;
    return new UnparsedCsvRecords(
        file, opener, new Dialect(draft.delimiter(), quoting, draft.mark(), header, false));
  }

  /** Finds the table below any titles, and refuses it if the user seems wrong about its header. */
  private static List<String> columnNames(
      InputFile file, TrialParse trial, Dialect dialect, LayoutInference input)
      throws BadInputException {
    List<List<String>> records = trial.records();
    int top =
        Iterables.indexOf(
            records, cells -> !PreambleDetector.isTitle(cells, trial.width(), dialect));
    if (top < 0) {
      throw file.refuse("has no table in its first lines. Check --delimiter, and its quotes");
    }
    List<String> first = records.get(top);
    List<List<String>> rows =
        records.stream().skip(top + 1L).filter(cells -> cells.size() == trial.width()).toList();
    if (!dialect.header()) {
      if (first.size() == trial.width() && looksLikeHeader(first, rows)) {
        throw file.refuse(
            "seems to have a header: " + InputExcerpt.names(first, 5) + ". Leave out --no-header");
      }
      return numbered(file, trial.width(), input);
    }
    Set<String> mentioned = new HashSet<>(input.options().mentioned());
    if (input.known() != null) {
      input.known().columns().forEach(column -> mentioned.add(column.name()));
    }
    if (first.stream().noneMatch(cell -> mentioned.contains(cell) && CellSyntax.isWord(cell))
        && looksLikeData(first, rows)) {
      // The record above may be the real header, mistaken for a title because its width differs
      // from the rows'. If so it is used, and the rows are reported as bad.
      List<String> above = top == 0 ? List.of() : records.get(top - 1);
      if (above.size() > 1
          && 2 * above.size() >= first.size()
          && above.stream().allMatch(CellSyntax::isWord)) {
        return PreambleDetector.names(above);
      }
      throw file.refuse(
          "has a header that looks like data: %s. If it has no header, give --no-header and name columns by number from 1; otherwise use words for names"
              .formatted(InputExcerpt.names(first, 5)));
    }
    return PreambleDetector.names(first);
  }

  /**
   * The names 1, 2, ... for the columns of a file without a header. If the label is not read the
   * file may lack that column, and the others keep the numbers that they had in training.
   */
  private static List<String> numbered(InputFile file, int width, LayoutInference input)
      throws BadInputException {
    Schema known = input.known();
    int trained = known == null || known.unnamedColumns() == 0 ? width : known.unnamedColumns();
    List<String> names =
        new ArrayList<>(IntStream.rangeClosed(1, trained).mapToObj(Integer::toString).toList());
    if (known != null && width < trained && !input.readsLabel()) {
      names.remove(known.label());
    }
    if (names.size() != width) {
      String label = input.labelled() ? "" : ", with or without the label";
      throw file.refuse(
          "has %s and the training files had %s. Without a header, columns go by their places: give the same ones%s"
              .formatted(HumanReadable.count(width, "column"), trained, label));
    }
    return names;
  }

  /**
   * Whether the first record looks like a row and not a header. It must have no word above a column
   * of numbers, and either have numbers or be mostly words that recur in their columns.
   */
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
    // 0, 1, 2, ... is a header: pandas writes it for columns that have no names.
    boolean isCounting =
        numbers.size() > 3
            && IntStream.range(0, numbers.size())
                .allMatch(i -> numbers.get(i).equals(Integer.toString(i)));
    return numbers.isEmpty() ? 2 * repeated > first.size() : !isCounting;
  }

  /**
   * Whether there are several columns of numbers, and the first record has a word above each of
   * them.
   */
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
}
