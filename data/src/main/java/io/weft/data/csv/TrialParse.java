package io.weft.data.csv;

import io.weft.data.file.LineReader;
import io.weft.data.format.FileHead;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.CellSyntax;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The top of a file, split under a dialect that may be wrong.
 *
 * @param records its records, without blank ones
 * @param faults the number of records whose quotes make no sense
 * @param width the most common number of cells
 */
record TrialParse(List<List<String>> records, int faults, int width) {
  /** An unclosed quote counts as this many faults, because all that follows it is lost. */
  static final int UNCLOSED_QUOTE_FAULTS = 2;

  /** Bounds the memory that the cells take as strings. */
  private static final int MAX_CELLS = 20_000;

  private static final int MIN_RECORDS = 8;

  static TrialParse of(FileHead head, Dialect dialect) throws IOException {
    List<List<String>> records = new ArrayList<>();
    CsvRecord record = new CsvRecord(dialect);
    LineReader lines = head.lines();
    int faults = 0;
    int cells = 0;
    try {
      while (CsvRecord.next(lines, dialect)) {
        record.split(lines);
        faults += record.fault() == null ? 0 : 1;
        if (cells < MAX_CELLS || records.size() < MIN_RECORDS) {
          List<String> texts = record.texts();
          if (!PreambleDetector.isBlank(texts)) {
            records.add(texts);
            cells += PreambleDetector.isComment(texts) ? 0 : texts.size();
          }
        }
      }
    } catch (BadRowException e) {
      faults += UNCLOSED_QUOTE_FAULTS;
    }
    return new TrialParse(records, faults, commonWidth(records));
  }

  /** The records that have the common width. */
  List<List<String>> rows() {
    return records.stream().filter(cells -> cells.size() == width).toList();
  }

  /** The share of records that have the common width, or 0 if the delimiter splits nothing. */
  double agreement() {
    long comments =
        records.stream()
            .filter(cells -> cells.size() != width && PreambleDetector.isComment(cells))
            .count();
    return width < 2 ? 0 : rows().size() / (double) (records.size() - comments);
  }

  /** The share of numbers among the cells of the last row. */
  double numbers() {
    List<List<String>> rows = rows();
    List<String> last = rows.isEmpty() ? List.of() : rows.get(rows.size() - 1);
    return (double) last.stream().filter(CellSyntax::isNumber).count() / width;
  }

  private static int commonWidth(List<List<String>> records) {
    Map<Integer, Long> counts =
        records.stream()
            .filter(cells -> !PreambleDetector.isComment(cells))
            .collect(Collectors.groupingBy(List::size, Collectors.counting()));
    // One-cell title lines may outnumber the rows of a short table. Titles never come last, so if
    // the last record is wider, they are not counted.
    if (counts.size() > 1 && records.get(records.size() - 1).size() > 1) {
      counts.remove(1);
    }
    return counts.entrySet().stream()
        .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
        .map(Map.Entry::getKey)
        .orElse(1);
  }
}
