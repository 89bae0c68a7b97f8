package io.weft.client.folders;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.client.cli.ErrorMessages;
import io.weft.core.HumanReadable;
import io.weft.core.Threads;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.ipc.RemoteException;

/**
 * The right to look at a job's folders, claim them and submit, which one process has at a time.
 *
 * <p>The lock is a file in each of the job's folders that is not on an object store, since a store
 * may let two processes create the same file. The holder renews the files' times on a thread of its
 * own. A file that a waiter has seen unchanged for 15 s was left by a process that died, and is
 * removed. One thread takes and closes a lock.
 */
public final class SubmissionLock implements AutoCloseable {

  /**
   * How long a lock file must stay unchanged to count as abandoned. Its holder renews it five times
   * in this period, since copying a result under the lock may take longer.
   */
  private static final Duration ABANDONED = Duration.ofSeconds(15);

  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration WARN_AFTER = Duration.ofSeconds(3);

  private final JobFolders folders;

  private final Consumer<String> warnings;
  private final List<Path> held = new CopyOnWriteArrayList<>();
  private final ScheduledExecutorService renewal = Threads.single("weft-submission-lock");

  private SubmissionLock(JobFolders folders, Consumer<String> warnings) {
    this.folders = folders;

    this.warnings = warnings;
  }

  public static SubmissionLock take(JobFolders folders, Consumer<String> warnings)
      throws IOException {
    return take(folders, warnings, ABANDONED);
  }

  /**
   * Creates the folders, and locks them in the order of their paths, so that jobs cannot deadlock.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // A renewal reports its own failure.
  static SubmissionLock take(JobFolders folders, Consumer<String> warnings, Duration abandoned)
      throws IOException {
    SubmissionLock lock = new SubmissionLock(folders, warnings);
    long period = abandoned.toMillis() / 5;

    lock.renewal.scheduleWithFixedDelay(lock::renew, period, period, TimeUnit.MILLISECONDS);
    try {
      for (Path file : folders.lockFiles()) {
        lock.await(file, abandoned);
      }
      return lock;
    } catch (IOException e) {
      lock.close();
      throw e;
    }
  }

  public static boolean isTaken(JobFolders folders) throws IOException {
    for (Path file : folders.lockFiles()) {
      if (file.getFileSystem(folders.conf()).exists(file)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void close() {
    renewal.shutdown();
    for (Path file : held) {
      try {
        file.getFileSystem(folders.conf()).delete(file, false);
      } catch (IOException e) {
        warnings.accept(ErrorMessages.of(e));
      }
    }
  }

  private void renew() {
    for (Path file : held) {
      try {
        file.getFileSystem(folders.conf()).setTimes(file, System.currentTimeMillis(), -1);
      } catch (IOException e) {
        if (!renewal.isShutdown()) {
          warnings.accept(ErrorMessages.of(e));
        }
      }
    }
  }

  /**
   * Waits until this process has created the lock file. The holder's clock is not trusted, so
   * another's file is removed only once this process has seen it unchanged for {@code abandoned}.
   */
  private void await(Path file, Duration abandoned) throws IOException {
    FileSystem fs = file.getFileSystem(folders.conf());
    Stopwatch waited = Stopwatch.createStarted();
    Stopwatch unchanged = Stopwatch.createStarted();
    long seen = -1;
    boolean warned = false;
    while (!create(fs, file)) {
      try {
        long modified = fs.getFileStatus(file).getModificationTime();
        if (modified != seen) {
          seen = modified;
          unchanged.reset().start();
        } else if (unchanged.elapsed().compareTo(abandoned) >= 0) {
          fs.delete(file, false);
        } else if (!warned && waited.elapsed().compareTo(WARN_AFTER) >= 0) {
          warned = true;
          warnings.accept(
              "Another command holds %s. Waiting until it is done, or has been silent for %s."
                  .formatted(file, HumanReadable.time(abandoned)));
        }
      } catch (FileNotFoundException released) {
        continue;
      }
      Uninterruptibles.sleepUninterruptibly(POLL);
    }
    held.add(file);
  }

  private boolean create(FileSystem fs, Path file) throws IOException {
    // The folders are made on every try, since another submission that fails removes the folders
    // that it made.
    folders.create();

    if (fs instanceof LocalFileSystem local) {
      // Hadoop's local create is not atomic: it looks for the file, and then creates it.
      return local.pathToFile(file).createNewFile();
    }
    try {
      fs.create(file, false).close();
      return true;
    } catch (FileAlreadyExistsException taken) {
      return false;
    } catch (RemoteException e) {
      if (e.getClassName().endsWith("AlreadyBeingCreatedException")) {
        return false;
      }
      throw e;
    }
  }
}
