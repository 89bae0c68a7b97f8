package io.weft.data.format;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.weft.data.file.Format;
import io.weft.data.file.InputFile;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Cell;
import io.weft.data.schema.CellSyntax;
import io.weft.data.schema.Row;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** Counts numbers and words in a bounded sample of a table's rows. For one thread. */
final class TableSample {
  private static final int MAX_CELLS = 400_000;
  private static final int MIN_ROWS = 10;
  private static final int MAX_ROWS = 1000;
  private static final int MAX_BYTES = 1 << 20;

  /** With few files, each is also sampled further in, since a table is often sorted. */
  private static final int STRETCHES = 8;

  private final Map<String, Integer> places = new HashMap<>();
  private final int[] numbers;
  private final int[] words;
  private final int stretches;
  private final int rowsPerStretch;
  private final Row row = new Row();
  private final Cell cell = new Cell(Cell.DecimalMark.POINT);
  private boolean hasRows;

  private TableSample(List<String> columns, int files) {
    columns.forEach(name -> places.put(name, places.size()));
    numbers = new int[columns.size()];
    words = new int[columns.size()];
    stretches = Math.max(1, STRETCHES / files);
    rowsPerStretch =
        Ints.constrainToRange(MAX_CELLS / STRETCHES / columns.size(), MIN_ROWS, MAX_ROWS);
  }

  /** Samples the columns that the layout has as its ids. */
  static TableSample take(List<InputFile> files, InputLayout layout, Configuration conf)
      throws IOException {
    TableSample sample = new TableSample(layout.ids(), files.size());
    ReadContext context = new ReadContext(layout, conf, false, () -> {});
    FileHead.visitSome(files, file -> sample.visit(file, context));
    return sample;
  }

  boolean hasRows() {
    return hasRows;
  }

  /** A tie or an empty sample goes to numbers, where a mistake is an error and not silent. */
  boolean isText(String column) {
    int place = requireNonNull(places.get(column));
    return words[place] > numbers[place];
  }

  boolean isEmpty(String column) {
    int place = requireNonNull(places.get(column));
    return words[place] + numbers[place] == 0;
  }

  private boolean visit(InputFile file, ReadContext context) throws IOException {
    try (RowSource source = context.open(file)) {
      if (context.layout.format() == Format.CSV && !file.compressed()) {
        for (int i = 0; i < stretches; i++) {
          source.startRange(file.length() * i / stretches, file.length() * (i + 1) / stretches);
          count(source);
        }
      } else {
        int groups = source.groups().length;
        for (int group = 0; group < groups; group += (groups + stretches - 1) / stretches) {
          source.startGroup(group);
          count(source);
        }
      }
    }
    return hasRows;
  }

  private void count(RowSource source) throws IOException {
    int bytes = 0;
    for (int rows = 0; rows < rowsPerStretch && bytes < MAX_BYTES && source.next(); rows++) {
      hasRows = true;
      bytes += source.size();
      if (isWhole(source)) {
        List<String> cells = source.ids();
        for (int place = 0; place < cells.size(); place++) {
          vote(place, cells.get(place));
        }
      }
    }
  }

  private void vote(int place, String text) {
    cell.setText(text);
    if (cell.isMissingNumber()) {
      return;
    }
    if (!Float.isNaN(cell.number()) || CellSyntax.isNumber(text)) {
      numbers[place]++;
    } else {
      words[place]++;
    }
  }

  /** A bad row has no say here. A worker will count or refuse it. */
  private boolean isWhole(RowSource source) throws IOException {
    try {
      source.parse(row);
      return true;
    } catch (BadRowException e) {
      return false;
    }
  }
}
