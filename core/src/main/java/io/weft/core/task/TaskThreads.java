package io.weft.core.task;

import com.google.common.base.Throwables;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.core.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * The cores of a server or a worker, among which it shares out work. One thread calls it, takes a
 * share of the work itself, and waits for the others. So with one core no thread is ever started.
 */
public final class TaskThreads {
  /** The fewest numbers worth giving to a thread. Fewer take less time than waking it. */
  private static final int LEAST_SHARE = 1 << 16;

  /** One thread's part of the work: number {@code index} of {@code count}. */
  public record Share(int index, int count) {
    public int start(int length) {
      return (int) ((long) length * index / count);
    }

    public int end(int length) {
      return (int) ((long) length * (index + 1) / count);
    }
  }

  /** Works on one item. No two calls that run at once have the same {@code thread}. */
  public interface ItemWork<T, R> {
    R run(int thread, T item);
  }

  private final int count;
  private final ExecutorService others = Threads.pool("core");

  /** Threads are started when they are needed, and end when they have long been idle. */
  public TaskThreads(int count) {
    this.count = count;
  }

  public int count() {
    return count;
  }

  /** Does work that takes about as long as moving so many numbers, in equal shares. */
  public void divide(long numbers, Consumer<Share> work) {
    int shares = (int) Longs.constrainToRange(numbers / LEAST_SHARE, 1, count);
    runAll(shares, thread -> work.accept(new Share(thread, shares)));
  }

  /**
   * Works on each item, and returns the results in the items' order. Once an item has failed no
   * other is begun, and the failure of the first item that failed is thrown.
   */
  public <T, R> List<R> map(List<T> items, ItemWork<T, R> work) {
    AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
    AtomicReferenceArray<RuntimeException> failures = new AtomicReferenceArray<>(items.size());
    AtomicInteger next = new AtomicInteger();
    runAll(
        Math.min(count, items.size()),
        thread -> {
          for (int i = next.getAndIncrement(); i < items.size(); i = next.getAndIncrement()) {
            try {
              results.set(i, work.run(thread, items.get(i)));
            } catch (RuntimeException e) {
              failures.set(i, e);
              next.set(items.size());
            }
          }
        });
    List<R> inOrder = new ArrayList<>(items.size());
    for (int i = 0; i < items.size(); i++) {
      if (failures.get(i) != null) {
        throw failures.get(i);
      }
      inOrder.add(results.get(i));
    }
    return inOrder;
  }

  private void runAll(int threads, IntConsumer work) {
    List<Future<?>> started = new ArrayList<>();
    for (int i = 1; i < threads; i++) {
      int thread = i;
      started.add(others.submit(() -> work.accept(thread)));
    }
    try {
      work.accept(0);
    } finally {
      awaitAll(started);
    }
  }

  /**
   * Waits for every one before it throws any failure, so that none still writes while its caller
   * goes on.
   */
  private static void awaitAll(List<Future<?>> started) {
    Throwable failure = null;
    for (Future<?> other : started) {
      try {
        Uninterruptibles.getUninterruptibly(other);
      } catch (ExecutionException e) {
        failure = failure == null ? e.getCause() : failure;
      }
    }
    if (failure != null) {
      Throwables.throwIfUnchecked(failure);
      throw new IllegalStateException(failure);
    }
  }
}
