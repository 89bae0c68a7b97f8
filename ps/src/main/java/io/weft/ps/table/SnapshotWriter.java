package io.weft.ps.table;

import com.google.common.io.LittleEndianDataOutputStream;
import io.weft.api.Table;
import io.weft.core.task.ProgressCallback;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.List;

/** Writes one server's file of a checkpoint, in the format that docs/formats.md describes. */
final class SnapshotWriter {
  static final int MAGIC = 0x54464557;
  static final int VERSION = 1;

  /** Stands where a chunk's partition would, after a table's last chunk. */
  static final int END_OF_TABLE = -1;

  /**
   * A sparse chunk ends once it has this many floats. It may exceed that by at most one block of
   * rows.
   */
  private static final int CHUNK_FLOATS = 4096;

  private final LittleEndianDataOutputStream out;
  private final ProgressCallback onProgress;
  private ByteBuffer buffer = ByteBuffer.allocate(0);

  /** The sparse chunk in the making. */
  private final LongBuffer keys = LongBuffer.allocate(2 * CHUNK_FLOATS);

  private FloatBuffer rows = FloatBuffer.allocate(0);
  private int partition;
  private int stride;

  SnapshotWriter(OutputStream out, int tables, ProgressCallback onProgress) throws IOException {
    this.out = new LittleEndianDataOutputStream(out);
    this.onProgress = onProgress;
    this.out.writeInt(MAGIC);
    this.out.writeInt(VERSION);
    this.out.writeInt(tables);
  }

  void table(Table table, int stride, List<StoredTable.Frozen> parts) throws IOException {
    out.writeUTF(table.name());
    out.writeBoolean(table.isSparse());
    out.writeInt(table.width());
    out.writeInt(stride);
    this.stride = stride;
    rows = FloatBuffer.allocate(2 * CHUNK_FLOATS + stride);
    for (StoredTable.Frozen part : parts) {
      part.writeTo(this);
    }
    endSparseChunk();
    out.writeInt(END_OF_TABLE);
  }

  /** Adds neighbouring rows of one block. */
  void sparseRows(int of, LongBuffer allKeys, int first, int count, float[] block, int at)
      throws IOException {
    if (of != partition || rows.position() >= CHUNK_FLOATS) {
      endSparseChunk();
    }
    partition = of;
    keys.put(allKeys.array(), allKeys.arrayOffset() + first, count);
    rows.put(block, at, count * stride);
  }

  private void endSparseChunk() throws IOException {
    int count = keys.position();
    if (count > 0) {
      begin(partition, count, count * Long.BYTES + rows.position() * Float.BYTES);
      buffer.asLongBuffer().put(keys.flip());
      buffer.position(buffer.position() + count * Long.BYTES).asFloatBuffer().put(rows.flip());
      keys.clear();
      rows.clear();
      end();
    }
  }

  void denseChunk(int partition, int count, float[] row, int at, int stride, int states)
      throws IOException {
    begin(partition, count, count * states * Float.BYTES);
    FloatBuffer floats = buffer.asFloatBuffer();
    for (int state = 0; state < states; state++) {
      floats.put(row, at + state * stride, count);
    }
    end();
  }

  private void begin(int partition, int count, int bodyBytes) {
    int bytes = 2 * Integer.BYTES + bodyBytes;
    if (buffer.capacity() < bytes) {
      buffer = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
    buffer.clear().limit(bytes).putInt(partition).putInt(count);
  }

  private void end() throws IOException {
    out.write(buffer.array(), 0, buffer.limit());
    onProgress.run();
  }
}
