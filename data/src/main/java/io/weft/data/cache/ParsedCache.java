package io.weft.data.cache;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps parsed blocks for the life of a worker: on the heap up to a bound, the rest in a file on
 * local disk. Nothing is evicted, since an epoch reads every block once and none is hotter than
 * another. Any thread may use it.
 */
public final class ParsedCache implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(ParsedCache.class);

  /**
   * Blocks are kept in small pages, because a garbage collector rounds a large array up to whole
   * regions, which would take more heap than the cache's bound.
   */
  private static final int PAGE_BYTES = 32 << 10;

  private static final int PAGE_OVERHEAD_BYTES = 32;

  /** Where a block's bytes are. */
  sealed interface Location {
    int length();
  }

  private record OnHeap(byte[][] pages, int length) implements Location {}

  private record OnDisk(long offset, int length) implements Location {}

  private final long memoryBytes;
  private final Path spillFolder;
  private long heapBytes;
  private long spilledBytes;
  private boolean closed;

  // Not a FileChannel, which an interrupt would close, losing every spilled block.
  private @Nullable RandomAccessFile spill;

  /** The spill folder and its file are made only once {@code memoryBytes} are used up. */
  public ParsedCache(long memoryBytes, Path spillFolder) {
    checkArgument(memoryBytes >= 0, "A cache cannot have %s bytes", memoryBytes);
    this.memoryBytes = memoryBytes;
    this.spillFolder = spillFolder;
  }

  /** The heap that blocks take. */
  synchronized long heapBytes() {
    return heapBytes;
  }

  /** The disk that blocks take. */
  synchronized long spilledBytes() {
    return spilledBytes;
  }

  /** Keeps a copy of the first {@code length} bytes. */
  synchronized Location put(byte[] bytes, int length) throws IOException {
    checkOpen();
    byte[][] pages = new byte[(length + PAGE_BYTES - 1) / PAGE_BYTES][];
    long cost = cost(pages, length);
    if (cost > memoryBytes - heapBytes) {
      return putOnDisk(bytes, length);
    }
    for (int i = 0; i < pages.length; i++) {
      pages[i] = Arrays.copyOfRange(bytes, i * PAGE_BYTES, Math.min(length, (i + 1) * PAGE_BYTES));
    }
    heapBytes += cost;
    return new OnHeap(pages, length);
  }

  /** Counts a block's heap as free, once its owner has let go of it. Disk is not reused. */
  synchronized void release(Location location) {
    if (location instanceof OnHeap heap) {
      heapBytes -= cost(heap.pages(), heap.length());
    }
  }

  /** Copies a block to the start of {@code into}. */
  void get(Location location, byte[] into) throws IOException {
    checkOpen();
    if (location instanceof OnHeap heap) {
      for (int i = 0; i < heap.pages().length; i++) {
        System.arraycopy(heap.pages()[i], 0, into, i * PAGE_BYTES, heap.pages()[i].length);
      }
    } else if (location instanceof OnDisk disk) {
      synchronized (this) {
        spillAt(disk.offset()).readFully(into, 0, disk.length());
      }
    }
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (spill != null) {
      spill.close();
    }
  }

  private static long cost(byte[][] pages, int length) {
    return length + (long) pages.length * PAGE_OVERHEAD_BYTES;
  }

  private Location putOnDisk(byte[] bytes, int length) throws IOException {
    Location location = new OnDisk(spilledBytes, length);
    try {
      spillAt(spilledBytes).write(bytes, 0, length);
    } catch (IOException e) {
      throw new IOException(
          "Cannot write parsed input to %s (%s). Free space there, or give workers more memory."
              .formatted(spillFolder, e),
          e);
    }
    // Logged at first, and whenever the size passes a power of two.
    if (Long.highestOneBit(spilledBytes + length) > spilledBytes) {
      LOG.info(
          "Parsed rows fill their {} bytes of memory, so {} bytes are now kept in {}. More"
              + " --worker-memory would avoid that.",
          memoryBytes,
          spilledBytes + length,
          spillFolder);
    }
    spilledBytes += length;
    return location;
  }

  private RandomAccessFile spillAt(long offset) throws IOException {
    if (spill == null) {
      Path file = Files.createTempFile(Files.createDirectories(spillFolder), "parsed-", ".spill");
      try {
        spill = new RandomAccessFile(file.toFile(), "rw");
      } finally {
        // The open file stays usable once deleted, and its space is freed even if the process is
        // killed.
        Files.delete(file);
      }
    }
    spill.seek(offset);
    return spill;
  }

  private synchronized void checkOpen() throws IOException {
    if (closed) {
      throw new IOException("The cache of parsed input is closed.");
    }
  }
}
