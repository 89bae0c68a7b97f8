package io.weft.am.coordinator.builtin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import io.weft.api.Target;
import io.weft.core.features.Encoding;
import io.weft.core.training.LaneScores;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.Test;

/** The summary's figures against their definitions. */
public class ValidationMetricsTest {
  private record Row(int score, boolean positive, double weight) {
    LaneScores asLane() {
      return new LaneScores(
          0,
          1,
          weight,
          0,
          0,
          List.of(new LaneScores.Bin(score, positive ? weight : 0, positive ? 0 : weight)));
    }
  }

  @Test
  public void aucIsTheWeightedShareOfPairsInTheRightOrder() {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      List<Row> rows = new ArrayList<>();
      for (int i = 0; i < 200; i++) {
        boolean positive = random.nextInt(4) == 0;
        rows.add(
            new Row(
                random.nextInt(2 + seed * seed) + (positive ? seed : 0),
                positive,
                2 * random.nextDouble()));
      }
      double wins = 0;
      double pairs = 0;
      for (Row one : rows) {
        for (Row other : rows) {
          if (one.positive && !other.positive) {
            pairs += one.weight * other.weight;
            wins += one.weight * other.weight * (Integer.signum(one.score - other.score) + 1) / 2;
          }
        }
      }
      assertThat(
              figures(Target.BINARY, Encoding.Scale.NONE, rows.stream().map(Row::asLane).toList())
                  .get("auc")
                  .doubleValue())
          .as("seed %s", seed)
          .isCloseTo(wins / pairs, within(1e-6));
    }
  }

  @Test
  public void meansAreOverAllTheWeightAndNotOverLanes() {
    assertThat(
            figures(
                Target.BINARY,
                Encoding.Scale.NONE,
                List.of(
                    new LaneScores(0, 5, 1, 1, 0, List.of(new LaneScores.Bin(9, 1, 0))),
                    new LaneScores(1, 0, 0, 0, 0, List.of()),
                    new LaneScores(2, 2, 2, 0, 2, List.of(new LaneScores.Bin(3, 0, 2))))))
        .containsExactly(
            entry("rows", 7L),
            entry("logloss", 0.333333),
            entry("auc", 1.0),
            entry("accuracy", 0.666667));
  }

  @Test
  public void regressionGivesTheRootOfTheMeanSquare() {
    assertThat(
            figures(
                Target.REGRESSION,
                Encoding.Scale.NONE,
                List.of(
                    new LaneScores(0, 1, 1, 30, 0, List.of()),
                    new LaneScores(1, 3, 3, 6, 0, List.of()))))
        .containsExactly(entry("rows", 4L), entry("rmse", 3.0));
  }

  @Test
  public void eachTargetHasItsOwnMeasures() {
    List<LaneScores> lanes = List.of(new LaneScores(0, 4, 4, 16, 3, List.of()));

    assertThat(figures(Target.REGRESSION, new Encoding.Scale(7, 10), lanes))
        .containsEntry("rmse", 20.0);
    assertThat(figures(Target.MULTICLASS, Encoding.Scale.NONE, lanes))
        .containsExactly(entry("rows", 4L), entry("logloss", 4.0), entry("accuracy", 0.75));
    assertThat(figures(Target.CLUSTER, Encoding.Scale.NONE, lanes)).containsEntry("inertia", 16.0);
    assertThat(figures(Target.PROJECTION, Encoding.Scale.NONE, lanes))
        .containsEntry("reconstructionError", 4.0);
  }

  @Test
  public void aHugeErrorIsNotCutOff() {
    assertThat(
            figures(
                Target.REGRESSION,
                Encoding.Scale.NONE,
                List.of(new LaneScores(0, 1, 1, 1e30, 0, List.of()))))
        .containsEntry("rmse", 1e15);
  }

  @Test
  public void figuresThatAreUndefinedAreLeftOut() {
    assertThat(figures(Target.BINARY, Encoding.Scale.NONE, List.of(new Row(1, true, 1).asLane())))
        .containsOnlyKeys("rows", "logloss", "accuracy");
    assertThat(
            figures(
                Target.REGRESSION,
                Encoding.Scale.NONE,
                List.of(new LaneScores(0, 3, 0, 0, 0, List.of()))))
        .containsExactly(entry("rows", 3L));
  }

  private static Map<String, Number> figures(
      Target target, Encoding.Scale label, List<LaneScores> lanes) {
    ValidationMetrics metrics = new ValidationMetrics();
    lanes.forEach(metrics::add);
    return metrics.figures(target, label);
  }
}
