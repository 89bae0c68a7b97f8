package io.weft.gpu;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.util.Optional;

/**
 * A named lock that one holder on a node has until it closes it or dies. Safe for any thread.
 *
 * <p>A POSIX lock belongs to the process, and closing any channel on its file drops it, so a second
 * taker in the holder's JVM must not even open that file. Each taker therefore first takes a shared
 * lock on a <em>guard</em> file. That excludes no other process, but the JVM refuses to hold it
 * twice, and nothing is lost when a refused taker closes its channel on the guard.
 */
final class NodeLock implements Closeable {
  private final FileChannel guard;
  private final FileChannel lock;

  private NodeLock(FileChannel guard, FileChannel lock) {
    this.guard = guard;
    this.lock = lock;
  }

  /** Returns the lock, or empty if it is held, whether by another process or by this one. */
  static Optional<NodeLock> tryTake(LockFolder folder, String name) throws IOException {
    Optional<FileChannel> guard = tryLock(folder.open(name + ".guard"), /* shared= */ true);
    if (guard.isEmpty()) {
      return Optional.empty();
    }
    Optional<FileChannel> lock = Optional.empty();
    try {
      lock = tryLock(folder.open(name + ".lock"), /* shared= */ false);
      return lock.map(channel -> new NodeLock(guard.get(), channel));
    } finally {
      if (lock.isEmpty()) {
        guard.get().close();
      }
    }
  }

  /**
   * Updates the modification time of the lock's file by writing a byte. Only the file's owner could
   * set the time directly, but any user can write.
   */
  void renew() throws IOException {
    lock.write(ByteBuffer.allocate(1), 0);
  }

  @Override
  public void close() throws IOException {
    try (guard) {
      lock.close();
    }
  }

  /** Returns the channel if it is now locked, and closes it otherwise. */
  private static Optional<FileChannel> tryLock(FileChannel channel, boolean shared)
      throws IOException {
    boolean locked = false;
    try {
      locked = channel.tryLock(0, Long.MAX_VALUE, shared) != null;
      return locked ? Optional.of(channel) : Optional.empty();
    } catch (OverlappingFileLockException heldInThisJvm) {
      return Optional.empty();
    } finally {
      if (!locked) {
        channel.close();
      }
    }
  }
}
