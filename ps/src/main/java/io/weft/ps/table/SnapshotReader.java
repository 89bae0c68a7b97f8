package io.weft.ps.table;

import com.google.common.io.LittleEndianDataInputStream;
import io.weft.api.Table;
import io.weft.core.task.ProgressCallback;
import io.weft.ps.keys.Partitions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.function.Consumer;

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
  public record Chunk(int partition, int count, int stride, LongBuffer keys, FloatBuffer floats) {

    /** Where a dense chunk starts in its table. */
    int denseOffset(int width) {
      return Partitions.denseOffset(partition, width);
    }
  }

  /**
   * What a file says of a table.
   *
   * @param stride the floats that it has for each key, or for each number of a dense table
   */
  public record Header(String name, boolean sparse, int width, int stride) {
    static Header of(Table table, int stride) {
      return new Header(table.name(), table.isSparse(), table.width(), stride);
    }

    /** The table that holds a group's {@link PendingKeys}. */
    static Header ofPending(int group) {
      return new Header("weft_pending_" + group, true, 1, 0);
    }
  }

  /** Says what takes each table's chunks. */
  public interface Visitor {
    Consumer<Chunk> onTable(int place, Header table) throws IOException;
  }

  /** The file is undamaged, but its format or its tables are not this job's. */
  public static final class MismatchException extends IOException {
    private static final long serialVersionUID = 1L;

    MismatchException(String message) {
      super(message);
    }
  }

  /** Reads one file, and returns the number of its tables. */
  public static int read(InputStream stream, ProgressCallback onProgress, Visitor visitor)
      throws IOException {
    LittleEndianDataInputStream in = new LittleEndianDataInputStream(stream);
    if (in.readInt() != SnapshotWriter.MAGIC || in.readInt() != SnapshotWriter.VERSION) {
      throw new MismatchException("it is in a format that this version of Weft does not know");
    }
    int count = in.readInt();
    for (int t = 0; t < count; t++) {
      Header table = new Header(in.readUTF(), in.readBoolean(), in.readInt(), in.readInt());
      readChunks(in, table.sparse(), table.stride(), visitor.onTable(t, table), onProgress);
    }
    return count;
  }

  private static void readChunks(
      LittleEndianDataInputStream in,
      boolean sparse,
      int stride,
      Consumer<Chunk> sink,
      ProgressCallback onProgress)
      throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(0);
    for (int partition = in.readInt();
        partition != SnapshotWriter.END_OF_TABLE;
        partition = in.readInt()) {
      int count = in.readInt();
      long keyBytes = sparse ? (long) count * Long.BYTES : 0;
      long bytes = keyBytes + (long) count * stride * Float.BYTES;
      if (count < 1 || stride < 0 || bytes < 0 || bytes > MAX_CHUNK_BYTES) {
        throw new IOException("a chunk has an impossible length");
      }
      if (buffer.capacity() < bytes) {
        buffer = ByteBuffer.allocate((int) bytes).order(ByteOrder.LITTLE_ENDIAN);
      }
      in.readFully(buffer.array(), buffer.arrayOffset(), (int) bytes);
      LongBuffer keys = buffer.clear().limit((int) keyBytes).asLongBuffer();
      FloatBuffer floats = buffer.limit((int) bytes).position((int) keyBytes).asFloatBuffer();
      sink.accept(new Chunk(partition, count, stride, keys, floats));
      onProgress.run();
    }
  }
}
