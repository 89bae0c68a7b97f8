package io.weft.data.format;

import io.weft.data.file.BadInputException;
import io.weft.data.file.RowLocation;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Cell;
import io.weft.data.schema.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** The records of one open file, which can be parsed as rows. For one thread. */
public interface RowSource extends RecordSource {
  void parse(Row into) throws IOException, BadRowException;

  /**
   * The row's id columns, as far as they can be read. Call it after {@link #parse}. A table's
   * column types are inferred from these too. The cell is reused.
   */
  default void forEachId(ObjIntConsumer<Cell> action) {}

  /** The same as text. */
  default List<String> ids() {
    List<String> ids = new ArrayList<>();
    forEachId((cell, index) -> ids.add(cell.text()));
    return ids;
  }

  RowLocation location();

  /** The error to fail with for a fault in this row. The source cannot be read further. */
  BadInputException refuse(String message) throws IOException;
}
