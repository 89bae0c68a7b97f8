package io.weft.ps.table;

import com.google.common.io.LittleEndianDataInputStream;
import io.weft.api.Table;
import io.weft.ps.keys.Partitions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.List;

/**
 * Reads what {@link SnapshotWriter} wrote. The checksum is known only at the end of the file, so a
 * length read from it is never trusted to allocate more than a little memory.
 */
public final class SnapshotReader {
  private static final int MAX_CHUNK_BYTES = 1 << 20;

  private SnapshotReader() {}

  /**
   * A few rows of one partition, valid only during the call that they are passed to.
   *
   * @param count keys of a sparse table, or numbers of a dense one
   * @param floats {@code count * stride} of them. Sparse: each key's weights and then its state.
   *     Dense: all the weights, and then the state.
   */
  public record Chunk(
      int table, int partition, int count, int stride, LongBuffer keys, FloatBuffer floats) {

    /** Where a dense chunk starts in its table. */
    public int denseOffset(int width) {
      return Partitions.denseOffset(partition, width);
    }
  }

  /** Takes a file's chunks, table by table. */
  public interface Visitor {
    void onChunk(Chunk chunk) throws IOException;
  }

  /** The file is undamaged, but its format or its tables are not this job's. */
  public static final class MismatchException extends IOException {
    private static final long serialVersionUID = 1L;

    MismatchException(String message) {
      super(message);
    }
  }

  /** Reads one file, whose tables must be the given ones. */
  public static void read(InputStream stream, List<Table> tables, Visitor visitor)
      throws IOException {
    LittleEndianDataInputStream in = new LittleEndianDataInputStream(stream);
    if (in.readInt() != SnapshotWriter.MAGIC || in.readInt() != SnapshotWriter.VERSION) {
      throw new MismatchException("it is in a format that this version of Weft does not know");
    }
    int count = in.readInt();
    if (count != tables.size()) {
      throw new MismatchException(
          "it has %s tables and the model has %s".formatted(count, tables.size()));
    }
    for (int t = 0; t < count; t++) {
      Table table = tables.get(t);
      String name = in.readUTF();
      boolean sparse = in.readBoolean();
      int width = in.readInt();
      if (!name.equals(table.name()) || sparse != table.isSparse() || width != table.width()) {
        throw new MismatchException(
            "it has the table %s of width %s where the model has %s".formatted(name, width, table));
      }
      readChunks(in, t, sparse, visitor);
    }
  }

  private static void readChunks(
      LittleEndianDataInputStream in, int table, boolean sparse, Visitor visitor)
      throws IOException {
    int stride = in.readInt();
    ByteBuffer buffer = ByteBuffer.allocate(0);
    for (int partition = in.readInt();
        partition != SnapshotWriter.END_OF_TABLE;
        partition = in.readInt()) {
      int count = in.readInt();
      long keyBytes = sparse ? (long) count * Long.BYTES : 0;
      long bytes = keyBytes + (long) count * stride * Float.BYTES;
      if (count < 1 || stride < 1 || bytes < 0 || bytes > MAX_CHUNK_BYTES) {
        throw new IOException("a chunk has an impossible length");
      }
      if (buffer.capacity() < bytes) {
        buffer = ByteBuffer.allocate((int) bytes).order(ByteOrder.LITTLE_ENDIAN);
      }
      in.readFully(buffer.array(), buffer.arrayOffset(), (int) bytes);
      LongBuffer keys = buffer.clear().limit((int) keyBytes).asLongBuffer();
      FloatBuffer floats = buffer.limit((int) bytes).position((int) keyBytes).asFloatBuffer();
      visitor.onChunk(new Chunk(table, partition, count, stride, keys, floats));
    }
  }
}
