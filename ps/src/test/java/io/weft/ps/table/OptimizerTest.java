package io.weft.ps.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.weft.api.Table;
import io.weft.core.settings.OptimizerKind;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import io.weft.ps.keys.Partitions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** Each optimizer, through a shard, against plain arithmetic in doubles. */
@RunWith(Parameterized.class)
public class OptimizerTest {
  private static final int FEATURES = 12;
  private static final int ROWS = 240;
  private static final int BATCH = 8;

  @Parameterized.Parameter public OptimizerKind kind;

  @Parameterized.Parameters(name = "{0}")
  public static Object[] kinds() {
    return OptimizerKind.values();
  }

  @Test
  public void everyUpdateAgreesWithTheFormula() {
    List<Table> tables =
        List.of(
            Table.sparse("sparse", 3).withInitialRange(0.5f),
            Table.dense("dense", 3).withInitialRange(0.5f),
            Table.sparse("free", 3).withInitialRange(0.5f).withUpdate(Table.Update.UNPENALIZED));
    Shard shard =
        new Shard(
            tables, Partitions.ALL, TestLearning.of(kind, 0.1, 0.01, 0.05, 1), new TaskThreads(1));
    Parameters weights = holder(shard, 7);
    shard.read(weights);
    Reference[] references = new Reference[9];
    Arrays.setAll(references, i -> new Reference(weights.values(i / 3)[i % 3], i < 6));
    Random random = new Random(1);
    for (int number = 1; number <= 200; number++) {
      Step step = new Step(number, 4, 1 - number / 201.0);
      boolean holdsKey = number % 7 == 3 || number % 7 == 4;
      Parameters gradient = holdsKey ? holder(shard, 7) : holder(shard);
      for (int i = 0; i < references.length; i++) {
        if (holdsKey || i / 3 == 1) {
          float sum = (float) random.nextGaussian() + i % 3 - 1;
          gradient.values(i / 3)[i % 3] = sum;
          references[i].update(sum / 4.0, step);
        }
      }
      shard.update(gradient, step);
      shard.read(weights);
      for (int i = 0; i < references.length; i++) {
        assertThat((double) weights.values(i / 3)[i % 3])
            .as("weight %s after update %s", i, number)
            .isCloseTo(references[i].w, within(2e-4));
      }
    }
  }

  @Test
  public void sparseRowsReachTheOptimumOfTheStatedObjective() {
    Problem problem = Problem.random(new Random(2));
    for (double[] penalty : new double[][] {{0, 0}, {0, 0.1}, {0.03, 0}, {0.02, 0.05}}) {
      double[] best = problem.optimum(penalty[0], penalty[1]);
      double[] found =
          train(problem, TestLearning.of(kind, kind.defaultRate(), penalty[0], penalty[1], 1));
      assertThat(found)
          .as("l1 %s, l2 %s", penalty[0], penalty[1])
          .containsExactly(best, within(0.03));
    }
  }

  @Test
  public void aSummedTableTakesItsNumbersAsTheyAre() {
    Shard shard =
        new Shard(
            List.of(Table.sparse("counts", 1).withUpdate(Table.Update.SUMMED)),
            Partitions.ALL,
            TestLearning.of(kind, 0.1, 5, 5, 1),
            new TaskThreads(1));
    Parameters counts = holder(shard, 7);
    counts.values(0)[0] = 3;
    shard.update(counts, new Step(1, 10, 1));
    shard.update(counts, new Step(9, 10, 0.5));
    shard.read(counts);
    assertThat(counts.values(0)[0]).isEqualTo(6);
  }

  @Test
  public void aZeroGradientLeavesAZeroWeightAtZero() {
    Shard shard =
        new Shard(
            List.of(Table.sparse("w", 1)),
            Partitions.ALL,
            TestLearning.of(kind, 0.1, 0.1, 0.1, 1),
            new TaskThreads(1));
    Parameters numbers = holder(shard, 7);
    shard.update(numbers, new Step(1, 10, 1));
    shard.read(numbers);
    assertThat(Math.abs(numbers.values(0)[0])).isZero();
  }

  private static double[] train(Problem problem, LearningSettings learning) {
    Shard shard =
        new Shard(List.of(Table.sparse("w", 1)), Partitions.ALL, learning, new TaskThreads(1));
    Parameters weights = holder(shard, LongStream.range(0, FEATURES).toArray());
    Parameters gradient = shard.newParameters();
    List<Integer> order = new ArrayList<>(IntStream.range(0, ROWS).boxed().toList());
    Random random = new Random(3);
    int steps = 600 * ROWS / BATCH;
    for (int step = 0; step < steps; step++) {
      int first = step * BATCH % ROWS;
      if (first == 0) {
        Collections.shuffle(order, random);
      }
      List<Integer> batch = order.subList(first, first + BATCH);
      gradient.keys().clear();
      batch.forEach(row -> Arrays.stream(problem.features()[row]).forEach(gradient.keys()::add));
      gradient.zero();
      shard.read(weights);
      double[] w = doubles(weights);
      for (int row : batch) {
        for (int feature : problem.features()[row]) {
          gradient.values(0)[gradient.keys().find(feature)] += (float) problem.error(row, w);
        }
      }
      shard.update(gradient, new Step(step + 1, BATCH, 1 - step / (double) steps));
    }
    shard.read(weights);
    return doubles(weights);
  }

  private static double[] doubles(Parameters weights) {
    return IntStream.range(0, FEATURES).mapToDouble(i -> weights.values(0)[i]).toArray();
  }

  private static Parameters holder(Shard shard, long... keys) {
    Parameters holder = shard.newParameters();
    Arrays.stream(keys).forEach(holder.keys()::add);
    holder.zero();
    return holder;
  }

  private static double towardsZero(double value, double by) {
    return value > by ? value - by : value < -by ? value + by : 0;
  }

  /** Least squares on rows of one common feature and one that most batches lack. */
  private record Problem(int[][] features, double[] labels) {
    static Problem random(Random random) {
      double[] truth = random.doubles(FEATURES, -1, 1).toArray();
      Problem problem = new Problem(new int[ROWS][], new double[ROWS]);
      for (int row = 0; row < ROWS; row++) {
        int common = random.nextInt(2);
        int rare = random.nextInt(2, FEATURES);
        problem.features[row] = row % 4 == 0 ? new int[] {common} : new int[] {common, rare};
        problem.labels[row] =
            Arrays.stream(problem.features[row]).mapToDouble(f -> truth[f]).sum()
                + 0.1 * random.nextGaussian();
      }
      return problem;
    }

    double error(int row, double[] w) {
      double error = -labels[row];
      for (int feature : features[row]) {
        error += w[feature];
      }
      return error;
    }

    /** By coordinate descent, each move of which is exact. */
    double[] optimum(double l1, double l2) {
      double[] w = new double[FEATURES];
      for (int move = 0; move < 200 * FEATURES; move++) {
        int feature = move % FEATURES;
        w[feature] = 0;
        double pull = 0;
        double share = 0;
        for (int row = 0; row < ROWS; row++) {
          if (Arrays.binarySearch(features[row], feature) >= 0) {
            pull -= error(row, w) / ROWS;
            share += 1.0 / ROWS;
          }
        }
        w[feature] = towardsZero(pull, l1) / (share + l2);
      }
      return w;
    }
  }

  /** One weight, at the rate 0.1, in batches of four rows. */
  private final class Reference {
    private final double l1;
    private final double l2;
    private double w;
    private double squares;
    private double mean;
    private double z;
    private double stiffness;
    private long lastUpdate;

    Reference(double first, boolean penalized) {
      w = first;
      l1 = penalized ? 0.01 : 0;
      l2 = penalized ? 0.05 : 0;
    }

    void update(double g, Step step) {
      long t = step.number();
      double rate = 0.1 * step.remaining();
      long owed = lastUpdate == 0 ? 1 : t - lastUpdate;
      lastUpdate = t;
      w =
          switch (kind) {
            case SGD -> descend(g, rate, owed);
            case ADAGRAD -> {
              squares += g * g;
              yield descend(g, rate / (Math.sqrt(squares) + 0.25), owed);
            }
            case ADAM -> {
              mean = 0.9 * mean + 0.1 * g;
              squares = 0.999 * squares + 0.001 * g * g;
              double spread = Math.sqrt(squares / (1 - Math.pow(0.999, t)));
              yield descend(mean / (1 - Math.pow(0.9, t)), rate / (spread + 1e-8), owed);
            }
            case FTRL -> {
              squares += g * g;
              double sigma = (Math.sqrt(squares) + 0.25) / 0.1 - stiffness;
              stiffness += sigma;
              z += g - sigma * w;
              yield -towardsZero(z, l1 * t) / (stiffness + l2 * t);
            }
          };
    }

    private double descend(double direction, double size, long owed) {
      return towardsZero(w - size * direction, size * owed * l1) / (1 + size * owed * l2);
    }
  }
}
