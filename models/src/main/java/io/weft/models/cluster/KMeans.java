package io.weft.models.cluster;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Values;
import io.weft.models.common.FeatureSpace;
import io.weft.models.common.SizeParams;
import io.weft.models.gpu.DenseModel;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;

/**
 * k-means, seeded by k-means||. Three passes sample candidates, first by weight and then by squared
 * distance from those already taken. The fourth weighs the candidates, and {@link InitialCentres}
 * makes centres of them. Every later pass is a round of Lloyd's algorithm.
 */
@SuppressWarnings("NullAway.Init")
public final class KMeans extends DenseModel {
  private static final int MAX_K = 4096;

  /**
   * The most that k times the number of features may be. Each lane sends that many sums to the
   * aggregator.
   */
  private static final int MAX_NUMBERS = 1 << 20;

  private static final int SAMPLING_PASSES = 3;

  /**
   * More candidates give better seeds. But a pass takes fewer if comparing them with every row
   * would take over so many multiplications.
   */
  private static final double MOST_SAMPLING_WORK = 1 << 30;

  /** Comparing a row with a candidate costs as much as so many more features would. */
  private static final int COMPARISON_COST = 16;

  /** Where the totals of the first pass have the number of rows. */
  private static final int ROW_COUNT = 2;

  /** Lloyd's rounds end once a round lowers the inertia by less than this share. */
  private static final double TOLERANCE = 1e-5;

  /**
   * How many rows each round samples, favouring those far from their centres. An empty cluster's
   * centre moves to one of them.
   */
  private static final int FAR_ROWS = 4;

  /**
   * What one pass hands on to the next.
   *
   * @param inertia the weighted sum of the rows' squared distances to their centres, in the latest
   *     of Lloyd's rounds
   * @param points the candidates, and then the centres
   */
  private record State(int passes, double inertia, double[] points) {
    static State of(double[] packed) {
      return packed.length == 0
          ? new State(0, 0, packed)
          : new State((int) packed[0], packed[1], Arrays.copyOfRange(packed, 2, packed.length));
    }

    double[] next(double newInertia, double[] newPoints) {
      DoubleBuffer packed = DoubleBuffer.allocate(2 + newPoints.length);
      return packed.put(passes + 1).put(newInertia).put(newPoints).array();
    }

    boolean hasCentres() {
      return passes > SAMPLING_PASSES;
    }
  }

  private int k;
  private FeatureSpace space;
  private Table table;

  @Override
  public Target target() {
    return Target.CLUSTER;
  }

  @Override
  public int scoresPerRow() {
    return 2;
  }

  @Override
  public Map<String, String> defaults() {
    return Map.of("epochs", "100");
  }

  @Override
  public List<Table> tables(Setup setup) {
    k = SizeParams.count(setup, "k", 8, MAX_K);
    if (setup.features() > MAX_NUMBERS / k) {
      throw new IllegalArgumentException(
          "The input has %s features, and k is %s. Their product may be at most %s: use fewer features or lower --param k."
              .formatted(setup.features(), k, MAX_NUMBERS));
    }
    space = new FeatureSpace((int) Math.max(1, setup.features()));
    table = Table.dense("centres", k, space.size());
    chooseDevice(setup);
    return List.of(table);
  }

  /**
   * Returns, in one array: the lane's inertia; the total weight of the rows nearest to each point;
   * once there are centres, the weighted sum of each centre's rows; and a sample of rows.
   */
  @Override
  public double[] scan(double[] packed, Iterable<Batch> lane, RandomGenerator random) {
    State state = State.of(packed);
    boolean first = state.points().length == 0;
    NearestCentres centres =
        new NearestCentres(space, first ? new double[space.size()] : state.points(), products());
    double[] totals = newTotals(state);
    WeightedReservoir sample = newSample(state);
    for (Batch batch : lane) {
      if (first) {
        totals[ROW_COUNT] += batch.rows();
      }
      centres.assign(
          batch,
          (row, centre, distance) -> {
            double weight = batch.weight(row);
            totals[0] += weight * distance;
            totals[1 + centre] += weight;
            if (state.hasCentres()) {
              space.add(batch, row, weight, totals, 1 + k + centre * space.size());
            }
            sample.offer(batch, row, first ? weight : weight * distance, random);
          });
    }
    return sample.appendTo(totals);
  }

  @Override
  public Merged merge(double[] packed, List<double[]> values, RandomGenerator random) {
    State state = State.of(packed);
    double[] totals = newTotals(state);
    WeightedReservoir sample = newSample(state);
    for (double[] value : values) {
      Arrays.setAll(totals, i -> totals[i] + value[i]);
      sample.merge(value, totals.length);
    }
    double inertia = totals[0];
    if (state.hasCentres()) {
      double[] moved = move(state.points(), totals, sample.points());
      boolean done =
          Arrays.equals(moved, state.points()) || inertia >= state.inertia() * (1 - TOLERANCE);
      return new Merged(state.next(inertia, moved), inertia, done);
    }
    double[] points;
    if (state.passes() < SAMPLING_PASSES) {
      List<double[]> drawn = sample.points();
      if (state.points().length == 0) {
        double affordable =
            MOST_SAMPLING_WORK / (totals[ROW_COUNT] * (space.size() + COMPARISON_COST));
        drawn = drawn.subList(0, (int) Math.min(drawn.size(), Math.max(2 * k, affordable)));
      }
      DoubleBuffer all = DoubleBuffer.allocate(state.points().length + drawn.size() * space.size());
      all.put(state.points());
      drawn.forEach(all::put);
      points = all.array();
    } else {
      double[] weights = Arrays.copyOfRange(totals, 1, totals.length);
      points = InitialCentres.choose(space, state.points(), weights, k, random);
    }
    return new Merged(state.next(Double.MAX_VALUE, points), inertia, points.length == 0);
  }

  @Override
  public double[] resume(Values weights) {
    return new State(SAMPLING_PASSES, 0, new double[0]).next(Double.MAX_VALUE, centres(weights));
  }

  @Override
  public void finish(double[] packed, Values weights) {
    State state = State.of(packed);
    if (state.passes() > 0 && state.points().length == 0) {
      throw new IllegalArgumentException("kmeans needs a row with a weight above 0.");
    }
    if (!state.hasCentres()) {
      throw new IllegalArgumentException(
          "kmeans takes %s passes to choose its first centres, and had %s. Raise --epochs."
              .formatted(SAMPLING_PASSES + 1, state.passes()));
    }
    float[] centres = weights.of(table);
    for (int at = 0; at < table.width(); at++) {
      centres[at] = (float) state.points()[at];
    }
  }

  @Override
  public void predict(Batch batch, Values weights, float[] scores) {
    new NearestCentres(space, centres(weights), products())
        .assign(
            batch,
            (row, centre, distance) -> {
              scores[2 * row] = centre;
              scores[2 * row + 1] = (float) distance;
            });
  }

  private double[] centres(Values weights) {
    float[] saved = weights.of(table);
    double[] centres = new double[table.width()];
    Arrays.setAll(centres, at -> saved[at]);
    return centres;
  }

  private double[] newTotals(State state) {
    int points = state.points().length / space.size();
    return new double
        [points == 0
            ? ROW_COUNT + 1
            : 1 + points + (state.hasCentres() ? state.points().length : 0)];
  }

  private WeightedReservoir newSample(State state) {
    // Later passes take as many as the first one kept.
    int candidates =
        Math.max(
            k,
            state.passes() == 0
                ? Math.min(Math.max(256, 2 * k), MAX_NUMBERS / 8 / space.size())
                : state.points().length / space.size() / state.passes());
    return new WeightedReservoir(
        space, state.passes() < SAMPLING_PASSES ? candidates : Math.min(k, FAR_ROWS));
  }

  /** Each centre goes to the mean of its rows or, if it has none, to a far row. */
  private double[] move(double[] centres, double[] totals, List<double[]> farRows) {
    int size = space.size();
    double[] moved = centres.clone();
    int used = 0;
    for (int c = 0; c < k; c++) {
      double weight = totals[1 + c];
      if (weight != 0) {
        for (int at = c * size; at < (c + 1) * size; at++) {
          // Rounded as it will be saved, which also makes the mean of equal rows that row.
          moved[at] = (float) (totals[1 + k + at] / weight);
        }
      } else if (used < farRows.size()) {
        System.arraycopy(farRows.get(used++), 0, moved, c * size, size);
      }
    }
    return moved;
  }
}
