package io.weft.core.hdfs;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.core.Threads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Makes several calls to a file system at once, since each spends most of its time waiting for
 * answers.
 */
public final class ParallelIo {
  private static final int THREADS = 4;

  private ParallelIo() {}

  /**
   * Runs the calls as this thread's Hadoop user, and returns their results in order. After a
   * failure, the other calls are interrupted or left out. None is still running when this returns
   * or throws, so the caller may then clean up.
   */
  public static <T> List<T> all(List<Callable<T>> calls) throws IOException {
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    ExecutorService threads = Executors.newFixedThreadPool(THREADS, Threads.named("io-%d"));
    try {
      List<Future<T>> pending = new ArrayList<>();
      for (Callable<T> call : calls) {
        pending.add(threads.submit(() -> user.doAs((PrivilegedExceptionAction<T>) call::call)));
      }
      List<T> results = new ArrayList<>();
      for (Future<T> result : pending) {
        results.add(result.get());
      }
      return results;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while writing files.");
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IOException(cause);
    } finally {
      threads.shutdownNow();
      Uninterruptibles.awaitTerminationUninterruptibly(threads);
    }
  }
}
