package io.weft.gpu;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * GPUs that no other lease on this node has, whatever its job or user. They are freed by {@link
 * #close} or by the death of the process. Keep a reference until then, since the garbage collector
 * frees them too. Safe for any thread.
 */
public final class GpuLease implements Closeable {
  /** Outside any container's folders, because every job on the node must meet in it. */
  public static final Path NODE_FOLDER = Path.of("/tmp/weft-gpu-locks");

  /**
   * The lock that is held while choosing, so that two processes cannot each take a part of what one
   * of them needs. Jobs of every release must agree on its name.
   */
  static final String SELECTION_LOCK = "turn";

  private static final Duration SELECTION_DEADLINE = Duration.ofSeconds(30);
  private static final Duration SELECTION_RETRY = Duration.ofMillis(10);

  private final List<Gpu> gpus;
  private final List<NodeLock> locks;

  private GpuLease(List<Gpu> gpus, List<NodeLock> locks) {
    this.gpus = List.copyOf(gpus);
    this.locks = List.copyOf(locks);
  }

  /**
   * Takes the first {@code count} free devices. A count of zero touches no file.
   *
   * @param lockFolder on a local disk, and the same for every job on the node
   * @throws GpuException if too few are free; then none is held
   */
  public static GpuLease take(List<Gpu> visible, int count, Path lockFolder) throws GpuException {
    return take(visible, count, lockFolder, SELECTION_DEADLINE);
  }

  static GpuLease take(List<Gpu> visible, int count, Path lockFolder, Duration deadline)
      throws GpuException {
    if (count < 0) {
      throw new IllegalArgumentException("Cannot take " + count + " GPUs.");
    }
    if (count == 0) {
      return new GpuLease(List.of(), List.of());
    }
    try {
      LockFolder folder = LockFolder.at(lockFolder);
      NodeLock selection = awaitSelectionLock(folder, lockFolder, deadline);
      try (selection) {
        return choose(visible, count, folder, lockFolder);
      }
    } catch (IOException e) {
      throw new GpuException(
          String.format(
              "Cannot lock GPUs in %s (%s). It must be a local folder that every user can write"
                  + " in (mode 1777).",
              lockFolder, e),
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GpuException("Interrupted while waiting to choose GPUs in " + lockFolder + ".", e);
    }
  }

  public List<Gpu> gpus() {
    return gpus;
  }

  /** To be called every few hours, so that cleaners of old files leave the locks alone. */
  public void renew() throws IOException {
    for (NodeLock lock : locks) {
      lock.renew();
    }
  }

  @Override
  public void close() {
    try {
      release(locks);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  // A blocking file lock has no deadline, hence the polling.
  private static NodeLock awaitSelectionLock(LockFolder folder, Path path, Duration deadline)
      throws IOException, InterruptedException, GpuException {
    long start = System.nanoTime();
    while (true) {
      Optional<NodeLock> selection = NodeLock.tryTake(folder, SELECTION_LOCK);
      if (selection.isPresent()) {
        selection.get().renew();
        return selection.get();
      }
      if (System.nanoTime() - start >= deadline.toNanos()) {
        throw new GpuException(
            GpuException.Kind.SILENT,
            String.format(
                "Another process has been choosing GPUs in %s for %s s and may be frozen. Find it"
                    + " with lslocks, as the holder of %s.lock, and end it.",
                path, deadline.toSeconds(), SELECTION_LOCK));
      }
      Thread.sleep(SELECTION_RETRY.toMillis());
    }
  }

  private static GpuLease choose(List<Gpu> visible, int count, LockFolder folder, Path path)
      throws IOException, GpuException {
    List<Gpu> taken = new ArrayList<>();
    List<NodeLock> locks = new ArrayList<>();
    try {
      for (Gpu gpu : visible) {
        Optional<NodeLock> lock = NodeLock.tryTake(folder, gpu.uuid());
        if (lock.isPresent()) {
          locks.add(lock.get());
          lock.get().renew();
          taken.add(gpu);
        }
        if (taken.size() == count) {
          return new GpuLease(taken, locks);
        }
      }
      throw GpuException.busy(
          "Weft tasks hold too many: %s wanted, %s usable, %s free (locks in %s)."
              .formatted(count, visible.size(), taken.size(), path));
    } finally {
      if (taken.size() < count) {
        release(locks);
      }
    }
  }

  /** Closes every lock, even if closing one fails. */
  private static void release(List<NodeLock> locks) throws IOException {
    if (!locks.isEmpty()) {
      NodeLock first = locks.get(0);
      try (first) {
        release(locks.subList(1, locks.size()));
      }
    }
  }
}
