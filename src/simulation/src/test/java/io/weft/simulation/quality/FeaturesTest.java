package io.weft.simulation.quality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.math.Stats;
import io.weft.core.features.ColumnReport;
import io.weft.engine.Scorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** What the default features, and the options that shape them, let a model learn. */
public class FeaturesTest {
  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  @Test
  public void aPlainTrendStaysExactAlsoBeyondItsRange() throws IOException {
    Path rows =
        Tables.write(
            folder().resolve("line.csv"),
            "x,y",
            4000,
            1,
            random -> {
              int x = random.nextInt(100);
              return List.of(x, x + 60);
            });
    Scorer scorer = Scorer.load(job("--model linear --label y --input " + rows).model());
    for (double x : List.of(-10.0, 0.0, 41.5, 99.0, 115.0)) {
      assertThat(scorer.score(Map.of("x", x)).value()).isCloseTo(x + 60, within(0.05));
    }
  }

  @Test
  public void aTrendThatGoesOnIntoALongTailIsNotClipped() throws IOException {
    Path rows =
        Tables.write(
            folder().resolve("tail.csv"),
            "x,y",
            20_000,
            1,
            random -> {
              double x = Math.exp(2 * random.nextGaussian());
              return List.of(x, 2 * x);
            });
    Scorer scorer = Scorer.load(job("--model linear --label y --input " + rows).model());
    assertThat(scorer.score(Map.of("x", 1500)).value()).isCloseTo(3000, withinPercentage(1));
  }

  @Test
  public void theBucketsOfASmallTableDoNotLearnItsNoise() throws IOException {
    int columns = 10;
    String options =
        "--model linear "
            + Tables.trainAndTest(
                folder(),
                Tables.wideHeader(columns),
                320,
                random -> {
                  List<Double> cells = random.doubles(columns).boxed().toList();
                  double label = 3 * cells.get(0) - 2 * cells.get(1) + random.nextGaussian();
                  return Lists.<Object>asList(label, cells.toArray());
                });

    assertThat(job(options).figure("rmse"))
        .isLessThan(1.05 * job(options + "--features plain").figure("rmse"));
  }

  @Test
  public void withNoValidationRareValuesAreNotLearnedByHeart() throws IOException {
    Function<Random, List<?>> row =
        random -> {
          double x = random.nextGaussian();
          List<Object> cells = new ArrayList<>(List.of(Tables.flip(random, x - 1), x));
          for (int column = 0; column < 4; column++) {
            cells.add((long) Math.exp(6 + 2 * random.nextGaussian()));
            cells.add("u" + random.nextInt(4000));
          }
          return cells;
        };
    Path rows = Tables.write(folder().resolve("rows.csv"), Tables.wideHeader(9), 12_000, 1, row);
    for (String model :
        List.of("logistic", "fm", "deepfm", "mlp --param task=binary --param hidden=64")) {
      Scorer scorer = Scorer.load(job("--label y --input " + rows + " --model " + model).model());
      Random random = new Random(2);
      double excess = 0;
      for (int i = 0; i < 2000; i++) {
        List<?> cells = row.apply(random);
        Map<String, Object> named = new HashMap<>();
        IntStream.range(0, 9).forEach(column -> named.put("x" + column, cells.get(column + 1)));
        excess += excessLoss((Double) cells.get(1) - 1, scorer.score(named).value());
      }
      // A constant's log loss is 0.08 above the best.
      assertThat(excess / 2000).as(model).isLessThan(0.015);
    }
  }

  @Test
  public void withNoValidationRareIndicesAreNotLearnedByHeart() throws IOException {
    Function<Random, List<?>> row =
        random -> {
          double x = random.nextGaussian();
          StringBuilder line = new StringBuilder(Tables.flip(random, x - 1) + " 0:" + x);
          for (int field = 1; field <= 5; field++) {
            line.append(" %s:1".formatted(4000 * field + random.nextInt(4000)));
          }
          return List.of(line);
        };
    Path rows = Tables.write(folder().resolve("rows.svm"), "", 12_000, 1, row);
    for (String model : List.of("fm", "deepfm", "mlp --param task=binary --param hidden=64")) {
      Scorer scorer = Scorer.load(job("--input " + rows + " --model " + model).model());
      Random random = new Random(2);
      double excess = 0;
      for (int i = 0; i < 2000; i++) {
        float x = (float) random.nextGaussian();
        long[] indices =
            LongStream.rangeClosed(0, 5)
                .map(field -> field == 0 ? 0 : 4000 * field + random.nextInt(4000))
                .toArray();
        excess += excessLoss(x - 1, scorer.score(indices, new float[] {x, 1, 1, 1, 1, 1}).value());
      }
      assertThat(excess / 2000).as(model).isLessThan(0.04);
    }
  }

  @Test
  public void rareIdsThatMatterAreLearned() throws IOException {
    double[] effects = new Random(3).doubles(2000, -2, 2).toArray();
    String options =
        "--model logistic "
            + Tables.trainAndTest(
                folder(),
                "y,id",
                10_000,
                random -> {
                  int id = random.nextInt(effects.length);
                  return List.of(Tables.flip(random, effects[id]), "u" + id);
                });

    assertThat(job(options).figure("logloss"))
        .isLessThan(1.005 * job(options + "--features plain").figure("logloss"));
  }

  @Test
  public void idsHoursAndListsAreLearnedWithNoOption() throws IOException {
    String options =
        Tables.trainAndTest(
            folder(),
            "y,row,id,at,tags",
            8000,
            random -> {
              int id = random.nextInt(40);
              Instant at = Instant.ofEpochSecond(1_700_000_000L + random.nextInt(30 * 86_400));
              int tag = random.nextInt(6);
              double logOdds =
                  (id % 3 == 0 ? 2 : -1)
                      + (at.atZone(ZoneOffset.UTC).getHour() % 2 == 0 ? 2 : -2)
                      + (tag < 3 ? 2 : -2);
              return List.of(
                  Tables.flip(random, logOdds),
                  "r" + random.nextLong(),
                  15_000 + 37 * id,
                  at,
                  "\"['all', 't%s']\"".formatted(tag));
            });
    for (String model : List.of("logistic", "mlp --param task=binary --param hidden=16")) {
      assertThat(job(options + "--model " + model).figure("auc")).as(model).isGreaterThan(0.92);
    }
    FileJob forced = job(options + "--model logistic --numeric id");
    assertThat(forced.succeeds().training().columns())
        .extracting(ColumnReport::describe)
        .containsExactly(
            "row (category): nothing, since nearly every row has a new value or none.",
                "id (number): value, bucket.",
            "at (time): value, bucket, hour, day of the week.",
                "tags (category list): each category.");
  }

  @Test
  public void aCrossLearnsWhatNeitherColumnSaysAlone() throws IOException {
    String options =
        "--model logistic "
            + Tables.trainAndTest(
                folder(),
                "y,a,b",
                2000,
                random -> {
                  int a = random.nextInt(2);
                  double b = random.nextDouble();
                  return List.of(a ^ (b < 0.5 ? 0 : 1), "a" + a, b);
                });
    assertThat(job(options).figure("auc")).isLessThan(0.6);
    assertThat(job(options + "--cross a:b").figure("auc")).isGreaterThan(0.99);
  }

  @Test
  public void thePositiveClassIsTheOneWhoseProbabilityIsGiven() throws IOException {
    Path rows =
        Tables.write(
            folder().resolve("rows.csv"),
            "y,x",
            400,
            1,
            random -> random.nextBoolean() ? List.of("fraud", 1) : List.of("good", 0));
    Scorer scorer =
        Scorer.load(
            job("--model logistic --label y --positive-class fraud --input " + rows).model());
    assertThat(scorer.score(Map.of("x", 1)))
        .satisfies(
            said -> assertThat(said.label()).isEqualTo("fraud"),
            said -> assertThat(said.value()).isGreaterThan(0.9));
  }

  /** The optimum of scikit-learn's objective with C = 1 is found here by plain gradient descent. */
  @Test
  public void plainFeaturesReachTheTextbooksOptimum() throws IOException {
    Path rows =
        Tables.write(
            folder().resolve("rows.csv"),
            "y,x",
            2000,
            1,
            random -> {
              double x = random.nextGaussian();
              return List.of(Tables.flip(random, 2 * x - 1), 50 + 10 * x);
            });
    Scorer scorer =
        Scorer.load(job("--model logistic --label y --features plain --input " + rows).model());
    List<double[]> cells =
        Files.readAllLines(rows).stream()
            .skip(1)
            .map(
                line ->
                    Splitter.on(',').splitToStream(line).mapToDouble(Double::parseDouble).toArray())
            .toList();
    Stats x = Stats.of(cells.stream().mapToDouble(row -> row[1]));
    double weight = 0;
    double bias = 0;
    for (int step = 0; step < 2000; step++) {
      double[] slope = {weight, 0};
      for (double[] row : cells) {
        double value = (row[1] - x.mean()) / x.populationStandardDeviation();
        double error = 1 / (1 + Math.exp(-bias - weight * value)) - row[0];
        slope[0] += error * value;
        slope[1] += error;
      }
      weight -= slope[0] / cells.size();
      bias -= slope[1] / cells.size();
    }
    assertThat(logOdds(scorer, x.mean())).isCloseTo(bias, withinPercentage(1));
    assertThat(
            logOdds(scorer, x.mean() + x.populationStandardDeviation()) - logOdds(scorer, x.mean()))
        .isCloseTo(weight, withinPercentage(1));
  }

  @Test
  public void theScaleOfTheRowsWeightsDoesNotMatter() throws IOException {
    List<Double> losses = new ArrayList<>();
    // The texts are equally long, so that the lanes have the same rows.
    for (String weight : List.of("1e-6", "1e+0", "1e+6")) {
      losses.add(
          job("--model logistic --weight w "
                  + Tables.trainAndTest(
                      folder(),
                      "y,x,w",
                      1000,
                      random -> {
                        double x = random.nextGaussian();
                        return List.of(Tables.flip(random, 2 * x), x, weight);
                      }))
              .figure("logloss"));
    }
    assertThat(losses)
        .allSatisfy(loss -> assertThat(loss).isCloseTo(losses.get(1), withinPercentage(0.1)));
  }

  /** How far a probability's expected log loss is above that of the true log-odds. */
  private static double excessLoss(double logOdds, double said) {
    double truth = 1 / (1 + Math.exp(-logOdds));
    return truth * Math.log(truth / said) + (1 - truth) * Math.log((1 - truth) / (1 - said));
  }

  private static double logOdds(Scorer scorer, double x) {
    double probability = scorer.score(Map.of("x", x)).value();
    return Math.log(probability / (1 - probability));
  }

  private FileJob job(String options) throws IOException {
    return new FileJob(folder(), options);
  }

  private Path folder() {
    return scratch.getRoot().toPath();
  }
}
