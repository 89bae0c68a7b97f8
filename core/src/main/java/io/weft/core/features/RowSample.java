package io.weft.core.features;

import com.google.common.math.PairedStatsAccumulator;
import com.google.common.primitives.Doubles;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** The sampled rows of all lanes, from which come the buckets and a regression's first slopes. */
final class RowSample {
  private static final int BUCKETS = 16;
  private static final int LABEL = 0;
  private static final int WEIGHT = 1;

  /** With fewer rows than this for each slope, least squares would learn their noise. */
  private static final int ROWS_PER_SLOPE = 10;

  /** Keeps the equations solvable where one field repeats another. */
  private static final double RIDGE = 1e-6;

  private final int[] fields;
  private final List<double[]> rows = new ArrayList<>();

  /** {@code fields} are those of {@link FeatureRules#sampledFields}. */
  RowSample(int[] fields) {
    this.fields = fields;
  }

  void add(Packed sample) {
    for (DoubleBuffer in = sample.unpack(); in.hasRemaining(); ) {
      double[] row = new double[2 + fields.length];
      in.get(row);
      rows.add(row);
    }
  }

  boolean has(int field) {
    return Arrays.binarySearch(fields, field) >= 0;
  }

  /**
   * Edges that part a field's numbers into buckets of about equal counts. A value that fills a
   * bucket alone leaves more buckets to the others. Each edge lies halfway between two values, so
   * that a float and its decimal text fall on the same side.
   */
  List<Double> edges(int field) {
    int at = place(field);
    double[] values =
        rows.stream()
            .mapToDouble(row -> row[at])
            .filter(value -> !Double.isNaN(value))
            .sorted()
            .toArray();
    List<Double> edges = new ArrayList<>();
    int bucketStart = 0;
    for (int i = 1; i < values.length && edges.size() < BUCKETS - 1; i++) {
      if (values[i] > values[i - 1]) {
        int due = Math.max(1, (values.length - bucketStart) / (BUCKETS - edges.size()));
        boolean nextFillsOne = i + due <= values.length && values[i + due - 1] == values[i];
        if (i - bucketStart >= due || nextFillsOne) {
          edges.add(values[i - 1] / 2 + values[i] / 2);
          bucketStart = i;
        }
      }
    }
    return edges;
  }

  /** The correlation of the label with a field that is clipped to a range. */
  double correlation(int field, double low, double high) {
    int at = place(field);
    List<double[]> known = rows.stream().filter(row -> !Double.isNaN(row[at])).toList();
    double[] x =
        known.stream().mapToDouble(row -> Doubles.constrainToRange(row[at], low, high)).toArray();
    PairedStatsAccumulator pairs = new PairedStatsAccumulator();
    for (int i = 0; i < x.length; i++) {
      pairs.add(x[i], known.get(i)[LABEL]);
    }
    boolean varies =
        x.length > 1
            && pairs.xStats().populationVariance() > 0
            && pairs.yStats().populationVariance() > 0;
    return varies ? pairs.pearsonsCorrelationCoefficient() : 0;
  }

  /**
   * A linear function of the fields' values.
   *
   * @param slopes one for each of all the fields
   * @param error its mean squared error, in the label's scale
   */
  record Line(List<Double> slopes, double intercept, double error) {}

  /**
   * The least-squares line through the rows. Empty if they are too few.
   *
   * @param values gives the feature that each field's number becomes
   */
  Optional<Line> leastSquares(List<DoubleUnaryOperator> values, Encoding.Scale label) {
    int size = fields.length + 1;
    double weight = rows.stream().mapToDouble(row -> row[WEIGHT]).sum();
    if (fields.length == 0 || rows.size() < ROWS_PER_SLOPE * size || weight == 0) {
      return Optional.empty();
    }
    double[][] equations = new double[size][size + 1];
    double[] x = new double[size + 1];
    for (double[] row : rows) {
      for (int i = 0; i < fields.length; i++) {
        x[i] = Double.isNaN(row[2 + i]) ? 0 : values.get(fields[i]).applyAsDouble(row[2 + i]);
      }
      x[size - 1] = 1;
      x[size] = label.apply(row[LABEL]);
      for (int i = 0; i < size; i++) {
        addScaled(x[i] * row[WEIGHT] / weight, x, equations[i]);
      }
    }
    // The ridge grows with the line's error, so that an exact line stays exact and noise does not
    // set two similar fields against each other.
    double[] rough = solve(equations, RIDGE);
    double error = 0;
    for (double[] row : rows) {
      error += StrictMath.pow(label.apply(row[LABEL]), 2) * row[WEIGHT] / weight;
    }
    for (int i = 0; i < size; i++) {
      error -= rough[i] * equations[i][size];
    }
    double[] solution = solve(equations, RIDGE + Math.max(0, error) * size / rows.size());
    double[] slopes = new double[values.size()];
    for (int i = 0; i < fields.length; i++) {
      slopes[fields[i]] = solution[i];
    }
    return Optional.of(new Line(Doubles.asList(slopes), solution[size - 1], Math.max(0, error)));
  }

  /** Gauss-Jordan elimination, which needs no pivots since the matrix is positive definite. */
  private static double[] solve(double[][] equations, double ridge) {
    int size = equations.length;
    double[][] left = Arrays.stream(equations).map(double[]::clone).toArray(double[][]::new);
    for (int i = 0; i < size; i++) {
      left[i][i] += ridge;
    }
    for (int i = 0; i < size; i++) {
      for (int other = 0; other < size; other++) {
        if (other != i) {
          addScaled(-left[other][i] / left[i][i], left[i], left[other]);
        }
      }
    }
    return IntStream.range(0, size).mapToDouble(i -> left[i][size] / left[i][i]).toArray();
  }

  private static void addScaled(double factor, double[] from, double[] to) {
    for (int j = 0; j < to.length; j++) {
      to[j] += factor * from[j];
    }
  }

  private int place(int field) {
    return 2 + Arrays.binarySearch(fields, field);
  }
}
