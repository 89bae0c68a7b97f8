package io.weft.models.common;

import java.util.stream.IntStream;

/**
 * Shares a loop among up to {@code threads} threads: the caller's, and those of the common pool.
 * The loop's iterations must be independent, so that the result does not depend on how it is
 * divided.
 */
public record ParallelLoop(int threads) {
  /** Runs the iterations from {@code from} up to, but not including, {@code to}. */
  public interface Range {
    void run(int from, int to);
  }

  /** To wake a thread takes about as long as to copy this many numbers. */
  private static final int MIN_COST_PER_THREAD = 1 << 16;

  /**
   * Runs so many iterations, and returns when all are done.
   *
   * @param cost the time of one iteration, as the count of numbers that could be copied in that
   *     time
   */
  public void run(int iterations, int cost, Range range) {
    long parts = Math.max(1, Math.min(threads, (long) iterations * cost / MIN_COST_PER_THREAD));
    IntStream.range(0, (int) parts)
        .parallel()
        .forEach(
            i ->
                range.run(
                    (int) (i * (long) iterations / parts), (int) ((i + 1L) * iterations / parts)));
  }
}
