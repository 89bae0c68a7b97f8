package io.weft.data.format;

import io.weft.data.file.BadInputException;
import io.weft.data.file.RowLocation;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Cell;
import io.weft.data.schema.Row;
import java.io.IOException;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** The records of one open file, which can be parsed as rows. For one thread. */
public interface RowSource extends RecordSource {
  void parse(Row into) throws IOException, BadRowException;

  /**
   * The row's id columns, as far as they can be read. Call it after {@link #parse}. A table's
   * column types are inferred from these too. The cell is reused.
   */
  default void forEachId(ObjIntConsumer<Cell> action) {}

  /** The same as they are written, each as {@link Cell#toObject} gives it. */
  default List<@Nullable Object> ids() {
    return List.of();
  }

  RowLocation location();

  /** The error to fail with for a fault in this row. The source cannot be read further. */
  BadInputException refuse(String message) throws IOException;
}
