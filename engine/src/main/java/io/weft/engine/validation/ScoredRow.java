package io.weft.engine.validation;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * A validation row of two classes, as the AUC within groups needs it. Rows sort by group, and then
 * by score.
 *
 * @param group a hash, so that the groups are spread evenly over the buckets
 */
record ScoredRow(long group, float score, float weight, boolean positive)
    implements Comparable<ScoredRow> {
  static final int BYTES = Long.BYTES + 2 * Float.BYTES + 1;

  static ScoredRow read(InputStream in, byte[] scratch) throws IOException {
    ByteStreams.readFully(in, scratch);
    ByteBuffer row = ByteBuffer.wrap(scratch);
    return new ScoredRow(row.getLong(), row.getFloat(), row.getFloat(), row.get() == 1);
  }

  void write(OutputStream out, byte[] scratch) throws IOException {
    ByteBuffer.wrap(scratch)
        .putLong(group)
        .putFloat(score)
        .putFloat(weight)
        .put((byte) (positive ? 1 : 0));
    out.write(scratch);
  }

  /** Rises with the group. */
  int bucket(int buckets) {
    return (int) ((((group ^ Long.MIN_VALUE) >>> Integer.SIZE) * buckets) >>> Integer.SIZE);
  }

  @Override
  public int compareTo(ScoredRow other) {
    return group != other.group
        ? Long.compare(group, other.group)
        : Float.compare(score, other.score);
  }
}
