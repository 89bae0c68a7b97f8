package io.weft.data.parquet;

import io.weft.data.file.BadInputException;
import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import io.weft.data.file.RowLocation;
import io.weft.data.format.ReadContext;
import io.weft.data.format.RowSource;
import io.weft.data.format.TableParser;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Cell;
import io.weft.data.schema.Row;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** The rows of a Parquet file. Only the columns in use are read. */
final class ParquetRows implements RowSource, TableParser.Cells {
  /** Pages may pack millions of rows into a few bytes, so progress is also reported by cells. */
  private static final int CELLS_PER_PROGRESS = 16 << 10;

  private final InputFile file;
  private final FileOpener opener;
  private final ParquetFile parquet;
  private final TableParser parser;
  private final int[] fields;
  private final int[] columnOfField;

  private final long[] groupRows;

  private ParquetColumn[] columns = {};
  private long first;
  private long end;
  private long row;
  private int cells;

  ParquetRows(InputFile file, ReadContext context, ParquetFile parquet) throws IOException {
    this.file = file;
    opener = context.opener();
    this.parquet = parquet;
    parser = new TableParser(file, parquet.names(), Cell.DecimalMark.POINT, context);
    fields = parser.used();
    columnOfField = new int[context.layout().fileColumns().size()];
    for (int i = 0; i < fields.length; i++) {
      parquet.checkFlat(fields[i]);
      columnOfField[fields[i]] = i;
    }
    groupRows = parquet.groupRows();
  }

  @Override
  public long[] groups() {
    return groupRows.clone();
  }

  @Override
  public void startGroup(int group) throws IOException {
    first = Arrays.stream(groupRows, 0, group).sum();
    end = first + groupRows[group];
    row = first - 1;
    // Lets go of the last group's pages before reading the next's.
    columns = new ParquetColumn[0];
    try {
      columns = parquet.columns(group, fields);
    } catch (RuntimeException e) {
      throw parquet.explain(e);
    }
  }

  @Override
  public void startRange(long from, long to) {
    throw new UnsupportedOperationException("Parquet is cut by row group, not by byte");
  }

  @Override
  public boolean next() throws IOException {
    if (row + 1 >= end) {
      return false;
    }
    if (++row > first) {
      try {
        for (ParquetColumn column : columns) {
          column.advance();
        }
      } catch (RuntimeException e) {
        throw parquet.explain(e);
      }
    }
    cells += columns.length + 1;
    if (cells >= CELLS_PER_PROGRESS) {
      cells = 0;
      opener.onProgress.run();
    }
    return true;
  }

  @Override
  public int size() {
    return Float.BYTES * (columns.length + 1);
  }

  @Override
  public void parse(Row into) throws IOException, BadRowException {
    parser.parse(this, into);
  }

  @Override
  public List<String> ids() throws IOException {
    return parser.ids(this);
  }

  @Override
  public void get(int index, boolean asNumber, Cell into) throws IOException {
    try {
      columns[columnOfField[index]].get(asNumber, into);
    } catch (RuntimeException e) {
      throw parquet.explain(e);
    }
  }

  @Override
  public RowLocation location() {
    return new RowLocation(file, RowLocation.Unit.ROW, row + 1);
  }

  @Override
  public BadInputException refuse(String message) throws IOException {
    return new BadInputException(location().describe(opener, message));
  }

  @Override
  public void close() throws IOException {
    parquet.close();
  }
}
