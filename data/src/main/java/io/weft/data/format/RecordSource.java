package io.weft.data.format;

import java.io.Closeable;
import java.io.IOException;

/**
 * The records of one open file, found but not parsed. The caller starts a range or a group, and
 * then steps through it with {@link #next}. For one thread.
 */
public interface RecordSource extends Closeable {
  /** The relative sizes of the parts that can be read alone: Parquet's row groups, or just one. */
  long[] groups();

  /** Moves to the start of a group. Groups must be taken in order. */
  void startGroup(int group) throws IOException;

  /** Selects the records of a splittable file that start in the bytes [from, to). */
  void startRange(long from, long to) throws IOException;

  /** Moves to the next record, good or bad. */
  boolean next() throws IOException;

  /** The record's length as text, or an estimate of that. It decides where blocks end. */
  int size();

  /**
   * How many lines of a table were passed over since the last call, because they are no rows:
   * titles, comments, empty rows and repeats of the header. Blank lines do not count.
   */
  default int takeSkippedLines() {
    return 0;
  }
}
