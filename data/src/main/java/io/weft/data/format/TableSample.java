package io.weft.data.format;

import com.google.common.primitives.Ints;
import io.weft.data.file.InputFile;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Row;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Looks at the cells in a bounded sample of a table's rows. For one thread. */
final class TableSample {
  private static final int MAX_CELLS = 400_000;
  private static final int MIN_ROWS = 10;
  private static final int MAX_ROWS = 1000;
  private static final int MAX_BYTES = 1 << 20;

  /** With few files, each is sampled at several places, since a table is often sorted. */
  private static final int PLACES = 8;

  private final ReadContext context;
  private final Map<String, ColumnSample> columns = new HashMap<>();
  private final int placesPerFile;
  private final int rowsPerPlace;
  private final Row row = new Row();

  private boolean hasRows;

  /** A sample of the columns that the context's layout has as its ids. */
  TableSample(ReadContext context, int files) {
    this.context = context;
    placesPerFile = Math.max(1, PLACES / files);
    int width = context.layout().ids().size();
    rowsPerPlace = Ints.constrainToRange(MAX_CELLS / PLACES / width, MIN_ROWS, MAX_ROWS);
  }

  ColumnSample of(String column) {
    return columns.computeIfAbsent(column, unused -> new ColumnSample());
  }

  /** Samples a file, and returns whether any file so far had a row. */
  boolean add(InputFile file) throws IOException {
    try (RowSource source = context.open(file)) {
      if (context.layout().isSplittable(file)) {
        long length = file.length();
        for (int i = 0; i < placesPerFile; i++) {
          source.startRange(length * i / placesPerFile, length * (i + 1) / placesPerFile);
          addRows(source);
        }
      } else {
        int groups = source.groups().length;
        for (int group = 0; group < groups; group += (groups + placesPerFile - 1) / placesPerFile) {
          source.startGroup(group);
          addRows(source);
        }
      }
    }
    return hasRows;
  }

  private void addRows(RowSource source) throws IOException {
    int bytes = 0;
    for (int rows = 0; rows < rowsPerPlace && bytes < MAX_BYTES && source.next(); rows++) {
      hasRows = true;
      bytes += source.size();
      try {
        source.parse(row);
      } catch (BadRowException e) {
        // A bad row is left out of the sample. A worker will count or refuse it.
        continue;
      }
      source.forEachId(
          (cell, index) ->
              of(context.layout().ids().get(index))
                  .add(cell, ColumnRoles.mayBeRowNumbers(context.layout().ids().get(index))));
    }
  }
}
