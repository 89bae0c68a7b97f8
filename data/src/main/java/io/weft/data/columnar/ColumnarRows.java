package io.weft.data.columnar;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.weft.data.file.BadInputException;
import io.weft.data.file.RowLocation;
import io.weft.data.format.ReadContext;
import io.weft.data.format.RowSource;
import io.weft.data.format.TableParser;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Cell;
import io.weft.data.schema.Items;
import io.weft.data.schema.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a Parquet or ORC file. It decodes a page of each column in use, and steps through the
 * pages' rows. For one thread.
 */
final class ColumnarRows implements RowSource, TableParser.Cells {
  private static final int MOST_PAGE_ROWS = 1024;
  private static final int LEAST_PAGE_ROWS = 16;
  private static final int PAGE_CELLS = 1 << 16;

  // The places of a Spark vector's fields among its leaves.
  private static final int VECTOR_TYPE = 0;
  private static final int VECTOR_SIZE = 1;
  private static final int VECTOR_INDICES = 2;
  private static final int VECTOR_VALUES = 3;

  private final PositionedFile bytes;
  private final ColumnarFile file;
  private final List<StoredColumn> columns;
  private final TableParser parser;
  private final long[] groupRows;
  private final int[] leaves;
  private final ValueVector[] vectors;

  /** Those of the vectors that may have any number of values in a row. */
  private final ValueVector[] inLists;

  /**
   * For each of the file's columns that is in use, the place of its first leaf in {@link #vectors}.
   */
  private final int[] firstVector;

  private final int pageRows;
  private ColumnarFile.@Nullable Pages pages;
  private long row;
  private long end;
  private int inPage;
  private int rowsInPage;

  ColumnarRows(PositionedFile bytes, ColumnarFile file, ReadContext context) throws IOException {
    this.bytes = bytes;
    this.file = file;
    columns = StoredColumn.flatten(file.fields());
    parser =
        new TableParser(
            bytes.file,
            Lists.transform(columns, StoredColumn::name),
            Cell.DecimalMark.POINT,
            context);
    groupRows = file.groupRows();
    firstVector = new int[columns.size()];
    List<Integer> used = new ArrayList<>();
    for (int column : parser.used()) {
      firstVector[column] = used.size();
      used.addAll(columns.get(column).leaves());
    }
    leaves = Ints.toArray(used);
    vectors = Stream.generate(ValueVector::new).limit(leaves.length).toArray(ValueVector[]::new);
    inLists =
        Arrays.stream(parser.used())
            .filter(column -> columns.get(column).layout() != StoredColumn.Layout.VALUE)
            .boxed()
            .flatMap(
                column ->
                    Arrays.stream(
                        vectors,
                        firstVector[column],
                        firstVector[column] + columns.get(column).leaves().size()))
            .toArray(ValueVector[]::new);
    pageRows =
        Ints.constrainToRange(
            PAGE_CELLS / Math.max(1, leaves.length), LEAST_PAGE_ROWS, MOST_PAGE_ROWS);
  }

  @Override
  public long[] groups() {
    return groupRows.clone();
  }

  @Override
  public void startGroup(int group) throws IOException {
    row = Arrays.stream(groupRows, 0, group).sum();
    end = row + groupRows[group];
    inPage = 0;
    rowsInPage = 0;
    // Lets go of the last group's buffers before reading the next's.
    pages = null;
    try {
      pages = file.open(group, leaves, pageRows);
    } catch (IOException | RuntimeException e) {
      throw bytes.explain(e);
    }
  }

  @Override
  public void startRange(long from, long to) {
    throw new UnsupportedOperationException("The file is cut by groups of rows, not by byte");
  }

  @Override
  public boolean next() throws IOException {
    if (row == end) {
      return false;
    }
    if (++inPage >= rowsInPage) {
      Arrays.stream(vectors).forEach(ValueVector::clear);
      try {
        rowsInPage = requireNonNull(pages).read((int) Math.min(pageRows, end - row), vectors);
      } catch (IOException | RuntimeException e) {
        throw bytes.explain(e);
      }
      inPage = 0;
      // A few bytes may hold millions of rows, so progress is also reported by pages.
      bytes.opener.onProgress.run();
    }
    row++;
    return true;
  }

  @Override
  public int size() {
    int values = 1 + vectors.length - inLists.length;
    for (ValueVector vector : inLists) {
      values += vector.count(inPage);
    }
    return Float.BYTES * values;
  }

  @Override
  public void parse(Row into) throws BadRowException {
    parser.parse(this, into);
  }

  @Override
  public void forEachId(ObjIntConsumer<Cell> action) {
    parser.forEachId(this, action);
  }

  @Override
  public List<@Nullable Object> ids() {
    return parser.ids(this);
  }

  @Override
  public boolean isTyped() {
    return true;
  }

  @Override
  public void get(int index, Cell into) {
    StoredColumn column = columns.get(index);
    int first = firstVector[index];
    switch (column.layout()) {
      case VALUE -> vectors[first].get(inPage, 0, into);
      case LIST -> setItems(null, column.leaves().isEmpty() ? null : vectors[first], into);
      case MAP -> setItems(vectors[first], vectors[first + 1], into);
      case VECTOR -> getVector(first, into);
    }
  }

  @Override
  public RowLocation location() {
    return new RowLocation(bytes.file, RowLocation.Unit.ROW, row);
  }

  @Override
  public BadInputException refuse(String message) throws IOException {
    return new BadInputException(location().describe(bytes.opener, message));
  }

  @Override
  public void close() throws IOException {
    bytes.close();
  }

  /** An empty list or map is the same as none. */
  private void setItems(@Nullable ValueVector keys, @Nullable ValueVector values, Cell into) {
    if (values == null || values.count(inPage) == 0) {
      into.setNull();
    } else {
      into.setItems(new PageItems(keys, values, inPage, values.count(inPage)));
    }
  }

  /** Spark marks a sparse vector with the type 0, and a dense one with 1. */
  private void getVector(int first, Cell into) {
    vectors[first + VECTOR_TYPE].get(inPage, 0, into);
    if (into.number() == 0) {
      vectors[first + VECTOR_SIZE].get(inPage, 0, into);
      into.setItems(
          new PageItems(
              vectors[first + VECTOR_INDICES],
              vectors[first + VECTOR_VALUES],
              inPage,
              (int) into.number()));
    } else {
      setItems(null, vectors[first + VECTOR_VALUES], into);
    }
  }

  private record PageItems(@Nullable ValueVector keys, ValueVector values, int row, int length)
      implements Items {
    @Override
    public int count() {
      return keys == null ? values.count(row) : Math.min(keys.count(row), values.count(row));
    }

    @Override
    public void value(int item, Cell into) {
      values.get(row, item, into);
    }

    @Override
    public boolean hasKeys() {
      return keys != null;
    }

    @Override
    public void key(int item, Cell into) {
      requireNonNull(keys).get(row, item, into);
    }
  }
}
