package io.weft.ps.table;

import com.google.common.primitives.Longs;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Consumer;

/** A server's threads, among which it shares out a large read or update. One thread calls it. */
public final class ServerThreads {
  /** The fewest numbers worth giving to a thread. Fewer take less time than waking it. */
  private static final int LEAST_SHARE = 1 << 16;

  /** One thread's part of the work: number {@code index} of {@code count}. */
  record Share(int index, int count) {
    int start(int length) {
      return (int) ((long) length * index / count);
    }

    int end(int length) {
      return (int) ((long) length * (index + 1) / count);
    }
  }

  private final int count;
  private final ForkJoinPool others;

  /** Threads are started when they are needed, and end when they have long been idle. */
  public ServerThreads(int count) {
    this.count = count;
    this.others = new ForkJoinPool(Math.max(1, count - 1));
  }

  int count() {
    return count;
  }

  /** Returns once every share is done. The calling thread does the first. */
  void divide(long numbers, Consumer<Share> work) {
    int shares = (int) Longs.constrainToRange(numbers / LEAST_SHARE, 1, count);
    ForkJoinTask<?>[] forked = new ForkJoinTask<?>[shares - 1];
    for (int i = 0; i < forked.length; i++) {
      Share share = new Share(i + 1, shares);
      forked[i] = others.submit(() -> work.accept(share));
    }
    work.accept(new Share(0, shares));
    for (ForkJoinTask<?> task : forked) {
      task.join();
    }
  }
}
