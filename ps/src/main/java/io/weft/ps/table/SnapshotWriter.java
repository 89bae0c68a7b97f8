package io.weft.ps.table;

import com.google.common.io.LittleEndianDataOutputStream;
import io.weft.core.task.ProgressCallback;
import io.weft.ps.keys.KeyBuckets;
import io.weft.ps.keys.Partitions;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.function.LongPredicate;

/**
 * Writes one server's file of a checkpoint, or of a saved state, in the format that docs/formats.md
 * describes.
 */
final class SnapshotWriter {
  static final int MAGIC = 0x54464557;
  static final int VERSION = 1;

  /** Stands where a chunk's partition would, after a table's last chunk. */
  static final int END_OF_TABLE = -1;

  /** About so many bytes of a sparse table are sorted by partition at a time. */
  private static final int SORTED_BYTES = 2 << 20;

  /** Chunks are gathered up to this size before they are written. No sparse chunk is larger. */
  private static final int BUFFER_BYTES = 256 << 10;

  private static final int CHUNK_HEAD_BYTES = 2 * Integer.BYTES;

  /** A table at one instant. */
  interface Chunks {
    void writeTo(SnapshotWriter out) throws IOException;
  }

  /** Rows of any partitions that wait to be written. */
  static final class SparseRows {
    private final int stride;
    private final long[] keys;
    private final float[] floats;
    private int size;

    private SparseRows(int stride, int capacity) {
      this.stride = stride;
      keys = new long[capacity];
      floats = new float[capacity * stride];
    }

    void add(long key, long address) {
      NativeMemory.read(address, floats, size * stride, stride);
      keys[size++] = key;
    }

    boolean isFull() {
      return size == keys.length;
    }

    boolean isEmpty() {
      return size == 0;
    }
  }

  private final LittleEndianDataOutputStream out;
  private final ProgressCallback onProgress;
  private final KeyBuckets byPartition = new KeyBuckets(Partitions.COUNT);
  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private SparseRows rows = new SparseRows(0, 0);

  SnapshotWriter(OutputStream out, int tables, ProgressCallback onProgress) throws IOException {
    this.out = new LittleEndianDataOutputStream(out);
    this.onProgress = onProgress;
    this.out.writeInt(MAGIC);
    this.out.writeInt(VERSION);
    this.out.writeInt(tables);
  }

  /**
   * {@code bytes} is at least the table's size, and keeps a small table from taking much memory.
   */
  void table(SnapshotReader.Header table, long bytes, Chunks chunks) throws IOException {
    int stride = table.stride();
    out.writeUTF(table.name());
    out.writeBoolean(table.sparse());
    out.writeInt(table.width());
    out.writeInt(stride);
    onProgress.run();
    if (table.sparse()) {
      rows = new SparseRows(stride, (int) Math.min(bytes, SORTED_BYTES) / rowBytes(stride) + 1);
    }
    chunks.writeTo(this);
    flush();
    out.writeInt(END_OF_TABLE);
  }

  /** Takes the rows of the sparse table that is being written. */
  SparseRows sparseRows() {
    return rows;
  }

  void flushSparseRows() throws IOException {
    byPartition.sort(LongBuffer.wrap(rows.keys, 0, rows.size));
    int most = Math.max(1, (BUFFER_BYTES - CHUNK_HEAD_BYTES) / rowBytes(rows.stride));
    for (int partition = 0; partition < Partitions.COUNT; partition++) {
      int end = byPartition.start(partition + 1);
      for (int from = byPartition.start(partition); from < end; from += most) {
        sparseChunk(partition, from, Math.min(end, from + most));
      }
    }
    rows.size = 0;
  }

  void denseChunk(int partition, int count, float[] row, int at, int stride, int states)
      throws IOException {
    begin(partition, count, count * states * Float.BYTES);
    FloatBuffer floats = buffer.asFloatBuffer();
    for (int state = 0; state < states; state++) {
      floats.put(row, at + state * stride, count);
    }
    buffer.position(buffer.position() + floats.position() * Float.BYTES);
  }

  /**
   * Writes those cells of {@link PendingKeys} that are wanted, as keys with no numbers. Returns how
   * many.
   */
  int cellChunks(int partition, long[] cells, LongPredicate wanted) throws IOException {
    long[] kept = Arrays.stream(cells).filter(cell -> cell != 0 && wanted.test(cell)).toArray();
    int most = (BUFFER_BYTES - CHUNK_HEAD_BYTES) / Long.BYTES;
    for (int from = 0; from < kept.length; from += most) {
      int count = Math.min(most, kept.length - from);
      begin(partition, count, count * Long.BYTES);
      Arrays.stream(kept, from, from + count).forEach(buffer::putLong);
    }
    return kept.length;
  }

  private void sparseChunk(int partition, int from, int to) throws IOException {
    int[] order = byPartition.order();
    begin(partition, to - from, (to - from) * rowBytes(rows.stride));
    for (int i = from; i < to; i++) {
      buffer.putLong(rows.keys[order[i]]);
    }
    FloatBuffer floats = buffer.asFloatBuffer();
    for (int i = from; i < to; i++) {
      floats.put(rows.floats, order[i] * rows.stride, rows.stride);
    }
    buffer.position(buffer.position() + floats.position() * Float.BYTES);
  }

  private void begin(int partition, int count, int bodyBytes) throws IOException {
    int bytes = CHUNK_HEAD_BYTES + bodyBytes;
    if (buffer.remaining() < bytes) {
      flush();
      int wanted = Math.max(bytes, Math.min(BUFFER_BYTES, 2 * buffer.capacity()));
      if (buffer.capacity() < wanted) {
        buffer = ByteBuffer.allocate(wanted).order(ByteOrder.LITTLE_ENDIAN);
      }
    }
    buffer.putInt(partition).putInt(count);
  }

  private void flush() throws IOException {
    out.write(buffer.array(), 0, buffer.position());
    buffer.clear();
    onProgress.run();
  }

  private static int rowBytes(int stride) {
    return Long.BYTES + stride * Float.BYTES;
  }
}
