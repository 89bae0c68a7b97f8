package io.weft.data.format;

import io.weft.data.file.BadInputException;
import io.weft.data.file.RowLocation;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Row;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** The rows of one open file, whatever its format. For one thread. */
public interface RowSource extends Closeable {
  /** The relative sizes of the parts that can be read alone: Parquet's row groups, or just one. */
  long[] groups();

  /** Turns to a group. Groups are taken in order. */
  void startGroup(int group) throws IOException;

  /** Turns to the rows that start at or after {@code from} and before {@code to} in plain text. */
  void startRange(long from, long to) throws IOException;

  /** Moves to the next row, good or bad, without parsing it. */
  boolean next() throws IOException;

  /** The row's length as text, or a stand-in for that. */
  int size();

  void parse(Row into) throws IOException, BadRowException;

  /** The row's id columns, as far as they can be read. Follows {@link #parse}. */
  List<String> ids() throws IOException;

  RowLocation location();

  /** The error to end with for a fault at this row. The source is then spent. */
  BadInputException refuse(String message) throws IOException;
}
