package io.weft.engine.input;

import io.weft.core.features.FieldSummary;
import io.weft.core.features.RunningMoments;
import java.util.Arrays;

/** Gathers the {@link FieldSummary} of one field of one lane. For one thread. */
final class NumberProfiler {
  /** The numbers of the sampled rows, with NaN where one is missing. */
  private final double[] sample;

  // The sums are of differences from the first number and its label, which are near enough to the
  // means to keep precision.
  private long count;
  private double first;
  private double sum;
  private double squares;
  private double firstLabel;
  private double labels;
  private double products;
  private double min = Double.MAX_VALUE;
  private double max = -Double.MAX_VALUE;
  private boolean whole = true;

  NumberProfiler(int sampledRows) {
    sample = new double[sampledRows];
    Arrays.fill(sample, Double.NaN);
  }

  void add(double value, double label) {
    if (count++ == 0) {
      first = value;
      firstLabel = label;
    }
    sum += value - first;
    squares += (value - first) * (value - first);
    labels += label - firstLabel;
    products += (value - first) * (label - firstLabel);
    if (value <= min) {
      min = Math.min(min, value);
    }
    if (value >= max) {
      max = Math.max(max, value);
    }
    whole = whole && value == Math.rint(value);
  }

  /** Counts a category, which has no number. Its field's numbers are all 0. */
  void addCategory() {
    if (count == 0) {
      add(0, 0);
    } else {
      count++;
    }
  }

  void setSampled(int row, double value) {
    sample[row] = value;
  }

  double sampled(int row) {
    return sample[row];
  }

  boolean isWhole() {
    return whole;
  }

  double spread() {
    return max - min;
  }

  RunningMoments moments() {
    return count == 0
        ? RunningMoments.NONE
        : new RunningMoments(count, first + sum / count, Math.max(0, squares - sum * sum / count));
  }

  FieldSummary summary() {
    if (count == 0) {
      return FieldSummary.NONE;
    }
    double[] sorted =
        Arrays.stream(sample).filter(value -> !Double.isNaN(value)).sorted().toArray();
    // The job takes the widest of its lanes' ranges, so each lane leaves out a little more than
    // 0.1%.
    int tail = Math.min(sorted.length / 10, 2 + sorted.length / 500);
    double low = sorted.length == 0 ? min : sorted[tail];
    double high = sorted.length == 0 ? max : sorted[sorted.length - 1 - tail];
    NumberProfiler clipped = new NumberProfiler(0);
    for (double value : sorted) {
      clipped.add(Math.max(low, Math.min(value, high)), 0);
    }
    return new FieldSummary(
        moments(),
        min,
        max,
        low,
        high,
        sorted.length == 0 ? moments() : clipped.moments(),
        whole,
        firstLabel + labels / count,
        products - sum * labels / count);
  }
}
