package io.weft.client.gpucheck;

import com.google.common.collect.Streams;
import java.time.Duration;
import java.util.List;

/**
 * Some arithmetic of a built-in model on seeded numbers, which can be repeated, timed and compared
 * with the same on another device. For one thread.
 */
public abstract class SyntheticWork implements AutoCloseable {
  SyntheticWork() {}

  /**
   * Warms up for the length of {@code window}, and returns the mean time of the work over as long
   * again.
   */
  public final double millis(Duration window) {
    // The first run loads code and allocates, which may take longer than the whole warm-up.
    run();
    meanMillis(window);
    return meanMillis(window);
  }

  /**
   * The largest difference between the last results and those of {@code expected}. Each array's
   * difference is taken as a share of its largest number in {@code expected}. NaN if either holds a
   * NaN.
   */
  public final double differenceFrom(SyntheticWork expected) {
    return Streams.zip(expected.results().stream(), results().stream(), SyntheticWork::difference)
        .reduce(0.0, Math::max);
  }

  @Override
  public abstract void close();

  abstract void run();

  /** What the last run gave. */
  abstract List<double[]> results();

  private static double difference(double[] right, double[] got) {
    double largest = Float.MIN_NORMAL;
    double difference = right.length == got.length ? 0 : Double.POSITIVE_INFINITY;
    for (int i = 0; i < Math.min(right.length, got.length); i++) {
      largest = Math.max(largest, Math.abs(right[i]));
      difference = Math.max(difference, Math.abs(right[i] - got[i]));
    }
    return difference / largest;
  }

  private double meanMillis(Duration window) {
    long start = System.nanoTime();
    int runs = 0;
    do {
      run();
      runs++;
    } while (System.nanoTime() - start < window.toNanos());
    return (System.nanoTime() - start) / 1e6 / runs;
  }
}
