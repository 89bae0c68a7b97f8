package io.weft.data.columnar;

import java.io.IOException;
import java.util.List;

/** An open file whose footer has been read. Its methods may throw anything if it is damaged. */
public interface ColumnarFile {
  /** Decodes some leaves of one group, a page of rows at a time. */
  interface Pages {
    /**
     * Appends the next rows to one vector for each leaf, and returns how many there were: at least
     * one, and at most {@code rows}.
     */
    int read(int rows, ValueVector[] into) throws IOException;
  }

  List<StoredField> fields();

  /** The rows in each row group or stripe that has any. */
  long[] groupRows();

  /** Starts at a group's first row. No page will be asked to have more than {@code pageRows}. */
  Pages open(int group, int[] leaves, int pageRows) throws IOException;
}
