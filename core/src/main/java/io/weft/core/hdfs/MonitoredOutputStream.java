package io.weft.core.hdfs;

import com.google.common.base.Throwables;
import io.weft.core.Threads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.Syncable;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A file's stream that gives up a blocked call as soon as a check finds that the call is stuck, as
 * when a DataNode has vanished. HDFS itself would wait for over a minute. A call that is merely
 * slow goes on. One thread at a time may use it; the calls themselves run on a pool.
 */
final class MonitoredOutputStream extends OutputStream implements Syncable, StreamCapabilities {
  private static final Duration CHECK_EVERY = Duration.ofSeconds(1);
  private static final ExecutorService CALLS = Threads.pool("hdfs-write");

  /** Something that may block. */
  interface Call {
    void run() throws IOException;
  }

  private final FSDataOutputStream out;
  private final Call check;
  private @Nullable IOException givenUp;

  /** {@code check} throws if a call that is under way is not going to return soon. */
  MonitoredOutputStream(FSDataOutputStream out, Call check) {
    this.out = out;
    this.check = check;
  }

  @Override
  public void write(int b) throws IOException {
    monitor(() -> out.write(b));
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    monitor(() -> out.write(bytes, offset, length));
  }

  @Override
  public void hflush() throws IOException {
    monitor(out::hflush);
  }

  @Override
  public void hsync() throws IOException {
    monitor(out::hsync);
  }

  @Override
  public boolean hasCapability(String capability) {
    return out.hasCapability(capability);
  }

  @Override
  public void close() throws IOException {
    monitor(out::close);
  }

  private void monitor(Call call) throws IOException {
    if (givenUp != null) {
      throw new IOException(givenUp.getMessage(), givenUp);
    }
    Future<?> running =
        CALLS.submit(
            () -> {
              call.run();
              return null;
            });
    try {
      while (!hasReturned(running)) {
        check.run();
      }
    } catch (IOException e) {
      if (running.cancel(true)) {
        givenUp = e;
        CALLS.execute(() -> IOUtils.closeStream(out));
      }
      throw e;
    }
  }

  private static boolean hasReturned(Future<?> call) throws IOException {
    try {
      call.get(CHECK_EVERY.toMillis(), TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IOException(cause);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while writing to HDFS.");
    }
  }
}
