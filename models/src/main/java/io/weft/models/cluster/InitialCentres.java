package io.weft.models.cluster;

import io.weft.models.common.FeatureSpace;
import java.util.Arrays;
import java.util.random.RandomGenerator;

/** Chooses the first centres, by clustering a few weighted candidates in memory. */
final class InitialCentres {
  /**
   * Bounds the time spent here: the runs, trials and rounds are cut down to stay within this many
   * multiplications.
   */
  private static final long MAX_MULTIPLICATIONS = 2_000_000_000L;

  private static final int MAX_RUNS = 20;
  private static final int MAX_ROUNDS = 20;

  private final FeatureSpace space;
  private final double[] points;
  private final double[] weights;
  private final int k;

  private InitialCentres(FeatureSpace space, double[] points, double[] weights, int k) {
    this.space = space;
    this.points = points;
    this.weights = weights;
    this.k = k;
  }

  /**
   * The best centres from several runs of greedy k-means++, each followed by Lloyd's algorithm.
   * With fewer than k distinct points, some centres are repeated.
   */
  static double[] choose(
      FeatureSpace space, double[] points, double[] weights, int k, RandomGenerator random) {
    InitialCentres seeding = new InitialCentres(space, points, weights, k);
    long sweeps = MAX_MULTIPLICATIONS / ((long) points.length * k);
    int trials = (int) Math.max(1, Math.min(2 + (long) StrictMath.log(k), sweeps / 2));
    int rounds = (int) Math.max(0, Math.min(MAX_ROUNDS, sweeps - trials));
    long runs = Math.min(MAX_RUNS, sweeps / (trials + rounds));

    double[] best = seeding.greedyPlusPlus(trials, random);
    double least = seeding.refine(best, rounds);
    for (int run = 1; run < runs; run++) {
      double[] centres = seeding.greedyPlusPlus(trials, random);
      double cost = seeding.refine(centres, rounds);
      if (cost < least) {
        best = centres;
        least = cost;
      }
    }
    return best;
  }

  /**
   * Chooses the centres one by one. Each is the best of {@code trials} points, drawn in proportion
   * to their weighted squared distance from the centres so far.
   */
  private double[] greedyPlusPlus(int trials, RandomGenerator random) {
    int size = space.size();
    double[] centres = new double[k * size];
    double[] costs = new double[weights.length];
    Arrays.fill(costs, Double.POSITIVE_INFINITY);
    for (int c = 0; c < k; c++) {
      double[] before = costs;
      double least = 0;
      for (int trial = 0; trial < (c == 0 ? 1 : trials); trial++) {
        int drawn = draw(c == 0 ? weights : before, random);
        double[] after = new double[weights.length];
        double total = 0;
        for (int i = 0; i < after.length; i++) {
          double cost = weights[i] * space.distance(points, i * size, points, drawn * size);
          after[i] = Math.min(before[i], cost);
          total += after[i];
        }
        if (trial == 0 || total < least) {
          least = total;
          costs = after;
          System.arraycopy(points, drawn * size, centres, c * size, size);
        }
      }
    }
    return centres;
  }

  private static int draw(double[] masses, RandomGenerator random) {
    double total = 0;
    for (double mass : masses) {
      total += mass;
    }
    double left = total * random.nextDouble();
    for (int i = 0; i < masses.length; i++) {
      left -= masses[i];
      if (left < 0) {
        return i;
      }
    }
    return 0;
  }

  /**
   * Moves the centres by rounds of Lloyd's algorithm. Returns the inertia, the weighted sum of
   * squared distances to the nearest centres, from before the last move.
   */
  private double refine(double[] centres, int rounds) {
    int size = space.size();
    double last = Double.POSITIVE_INFINITY;
    for (int round = 0; round < rounds; round++) {
      double[] sums = new double[centres.length];
      double[] masses = new double[k];
      double cost = 0;
      for (int i = 0; i < weights.length; i++) {
        int best = nearest(centres, i * size);
        cost += weights[i] * space.distance(points, i * size, centres, best * size);
        masses[best] += weights[i];
        for (int j = 0; j < size; j++) {
          sums[best * size + j] += weights[i] * points[i * size + j];
        }
      }
      if (cost >= last) {
        break;
      }
      last = cost;
      for (int at = 0; at < centres.length; at++) {
        if (masses[at / size] > 0) {
          // Rounded as the input is, so that the mean of equal rows is that row.
          centres[at] = (float) (sums[at] / masses[at / size]);
        }
      }
    }
    return last;
  }

  private int nearest(double[] centres, int at) {
    int best = 0;
    double least = Double.POSITIVE_INFINITY;
    for (int c = 0; c < k; c++) {
      double distance = space.distance(points, at, centres, c * space.size());
      if (distance < least) {
        best = c;
        least = distance;
      }
    }
    return best;
  }
}
