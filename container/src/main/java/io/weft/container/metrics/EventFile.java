package io.weft.container.metrics;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import io.weft.core.storage.Content;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * One of TensorBoard's event files, as it grows. It is a series of records: an int64 length, that
 * length's checksum, an event and its checksum. Any run of whole records is an event file too, so
 * it is stored in segments, of which only the last is ever written again. For one thread.
 */
final class EventFile {
  private static final int HEAD_BYTES = Long.BYTES + Integer.BYTES;
  private static final int CHECKSUM_MASK = 0xa282ead8;
  private static final int SEGMENT_BYTES = 1 << 20;

  /** A larger event is a graph or an image. */
  private static final int MOST_PARSED_BYTES = 1 << 16;

  /** Takes a segment, by its number. */
  interface Store {
    void write(int segment, Content content) throws IOException;
  }

  private final Path path;
  private int segment;
  private long segmentStart;
  private long stored;
  private long read;

  /** The file's first {@code skipped} bytes are an earlier run's. */
  EventFile(Path path, long skipped) {
    this.path = path;
    segmentStart = skipped;
    stored = skipped;
    read = skipped;
  }

  /** Goes through the whole records that are new. */
  void read(Consumer<ScalarEvent> onScalars) throws IOException {
    long length = Files.size(path);
    if (length < read + HEAD_BYTES) {
      return;
    }
    try (InputStream in = new BufferedInputStream(Files.newInputStream(path))) {
      in.skipNBytes(read);
      while (length >= read + HEAD_BYTES) {
        ByteBuffer head = ByteBuffer.wrap(in.readNBytes(HEAD_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        if (head.remaining() < HEAD_BYTES || head.getInt(Long.BYTES) != checksumOf(head.array())) {
          return;
        }
        long size = head.getLong();
        if (size < 0 || size > length - read - HEAD_BYTES - Integer.BYTES) {
          return;
        } else if (size > MOST_PARSED_BYTES) {
          in.skipNBytes(size);
        } else {
          ScalarEvent.parse(in.readNBytes((int) size)).ifPresent(onScalars);
        }
        in.skipNBytes(Integer.BYTES);
        read += HEAD_BYTES + size + Integer.BYTES;
      }
    }
  }

  /** Stores what has been read since the last call. */
  void store(Store store) throws IOException {
    if (stored < read) {
      store.write(
          segment,
          out -> MoreFiles.asByteSource(path).slice(segmentStart, read - segmentStart).copyTo(out));
      stored = read;
      if (stored - segmentStart >= SEGMENT_BYTES) {
        segment++;
        segmentStart = stored;
      }
    }
  }

  /** That of a record's length. */
  private static int checksumOf(byte[] head) {
    return Integer.rotateRight(Hashing.crc32c().hashBytes(head, 0, Long.BYTES).asInt(), 15)
        + CHECKSUM_MASK;
  }
}
