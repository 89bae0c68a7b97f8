package io.weft.models.cluster;

import io.weft.api.Batch;
import io.weft.models.common.FeatureSpace;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/**
 * A weighted sample of distinct points, without replacement. Each row draws an exponential waiting
 * time at the rate of its mass and the earliest are kept, so the lanes' samples merge exactly.
 */
final class WeightedReservoir {
  /** Compared by content. */
  private record Point(double[] numbers) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Point point && Arrays.equals(numbers, point.numbers);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(numbers);
    }
  }

  private final FeatureSpace space;
  private final int capacity;
  private final TreeMap<Double, Point> byTime = new TreeMap<>();
  private final Map<Point, Double> times = new HashMap<>();
  private double cutoff = Double.POSITIVE_INFINITY;

  WeightedReservoir(FeatureSpace space, int capacity) {
    this.space = space;
    this.capacity = capacity;
  }

  /** A row with no mass is never taken. */
  void offer(Batch batch, int row, double mass, RandomGenerator random) {
    double uniform = random.nextDouble();
    // The time is at least this quotient, so most rows need no logarithm.
    double time = uniform / mass >= cutoff ? cutoff : -StrictMath.log(1 - uniform) / mass;
    if (mass > 0 && time < cutoff) {
      double[] numbers = new double[space.size()];
      space.add(batch, row, 1, numbers, 0);
      keep(time, new Point(numbers));
    }
  }

  /** Takes in what {@link #appendTo} wrote, from {@code from} to the array's end. */
  void merge(double[] packed, int from) {
    for (int at = from; at < packed.length; at += 1 + space.size()) {
      if (packed[at] < cutoff) {
        keep(packed[at], new Point(Arrays.copyOfRange(packed, at + 1, at + 1 + space.size())));
      }
    }
  }

  /** A copy of {@code head}, followed by the sample. */
  double[] appendTo(double[] head) {
    DoubleBuffer packed = DoubleBuffer.allocate(head.length + byTime.size() * (1 + space.size()));
    packed.put(head);
    byTime.forEach((time, point) -> packed.put(time).put(point.numbers()));
    return packed.array();
  }

  /** The sample, in the order in which it was drawn. */
  List<double[]> points() {
    return byTime.values().stream().map(Point::numbers).toList();
  }

  private void keep(double time, Point point) {
    Double known = times.get(point);
    if ((known != null && known <= time) || byTime.containsKey(time)) {
      return;
    }
    if (known != null) {
      byTime.remove(known);
    }
    byTime.put(time, point);
    times.put(point, time);
    if (byTime.size() > capacity) {
      times.remove(byTime.remove(byTime.lastKey()));
    }
    if (byTime.size() == capacity) {
      cutoff = byTime.lastKey();
    }
  }
}
