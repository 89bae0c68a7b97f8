package io.weft.am.coordinator.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import io.weft.api.Target;
import io.weft.core.Json;
import io.weft.core.features.Encoding;
import io.weft.core.features.Packed;
import io.weft.core.training.LaneScores;
import io.weft.core.training.ScoreHistogram;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.Test;

/** The summary's figures against their definitions. */
public class ValidationMetricsTest {
  private record Row(int score, boolean positive, double weight) {
    LaneScores asLane() {
      return lane(
          0, 1, weight, 0, 0, bin(score, positive ? weight : 0, positive ? 0 : weight), List.of());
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
                  .get("auc"))
          .as("seed %s", seed)
          .asInstanceOf(InstanceOfAssertFactories.DOUBLE)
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
                    lane(0, 5, 1, 1, 0, bin(9, 1, 0), List.of()),
                    lane(1, 0, 0, 0, 0, Packed.NONE, List.of()),
                    lane(2, 2, 2, 0, 2, bin(3, 0, 2), List.of()))))
        .contains(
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
                    lane(0, 1, 1, 30, 0, Packed.NONE, List.of()),
                    lane(1, 3, 3, 6, 0, Packed.NONE, List.of()))))
        .contains(entry("rows", 4L), entry("rmse", 3.0));
  }

  @Test
  public void eachTargetHasItsOwnMeasures() {
    List<LaneScores> lanes = List.of(lane(0, 4, 4, 16, 3, Packed.NONE, List.of()));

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
                List.of(lane(0, 1, 1, 1e30, 0, Packed.NONE, List.of()))))
        .containsEntry("rmse", 1e15);
  }

  @Test
  public void figuresThatAreUndefinedAreLeftOut() {
    assertThat(figures(Target.BINARY, Encoding.Scale.NONE, List.of(new Row(1, true, 1).asLane())))
        .containsOnlyKeys("rows", "logloss", "accuracy", "prAuc", "calibration");
    assertThat(
            figures(
                Target.REGRESSION,
                Encoding.Scale.NONE,
                List.of(lane(0, 3, 0, 0, 0, Packed.NONE, List.of()))))
        .containsExactly(entry("rows", 3L));
  }

  @Test
  public void theConstantForClassesIsTheirShareOfAllLanesWeight() {
    ValidationScore score =
        score(
            Target.MULTICLASS,
            Encoding.Scale.NONE,
            lane(0, 3, 3, 1, 2, Packed.NONE, List.of(2.0, 1.0, 0.0, 0.0)),
            lane(1, 2, 5, 3, 4, Packed.NONE, List.of(2.0, 1.0, 0.0, 2.0)));

    // Shares of 1/2, 1/4 and 1/4 have an entropy of 1.5 bits.
    assertThat(score.constant())
        .containsExactly(entry("logloss", 1.039721), entry("accuracy", 0.5));
    assertThat(score.loss()).isEqualTo(0.5);
    assertThat(score.figures()).containsEntry("logloss", 0.5).containsEntry("accuracy", 0.75);
  }

  @Test
  public void theConstantForARegressionIsTheMeanInTheLabelsOwnScale() {
    // The standardised labels are 1 and 1 in one lane, and 7 and 7 in the other.
    ValidationScore score =
        score(
            Target.REGRESSION,
            new Encoding.Scale(500, 10),
            lane(0, 2, 2, 10, 0, Packed.NONE, List.of(2.0, 2.0)),
            lane(1, 2, 2, 6, 0, Packed.NONE, List.of(14.0, 98.0)));

    assertThat(score.constant()).containsExactly(entry("rmse", 30.0));
    assertThat(score.loss()).isEqualTo(20);
  }

  @Test
  public void aModelWithoutALabelHasNoConstant() {
    LaneScores lane = lane(0, 2, 2, 10, 0, Packed.NONE, List.of(0.0, 0.0));
    assertThat(score(Target.CLUSTER, Encoding.Scale.NONE, lane).constant()).isEmpty();
  }

  @Test
  public void precisionAndCalibrationKeepTiesTogether() {
    Map<String, Object> figures =
        figures(
            Target.BINARY,
            Encoding.Scale.NONE,
            Stream.of(
                    new Row(2, true, 1),
                    new Row(0, true, 3),
                    new Row(0, false, 4),
                    new Row(-9, false, 2))
                .map(Row::asLane)
                .toList());

    // A quarter of the positive weight at a precision of 1, and the rest at 4 of 8.
    assertThat(figures).containsEntry("prAuc", 0.625);
    assertThat(Json.write(figures.get("calibration")))
        .isEqualTo(
            "{'weight':10.0,'predicted':0.438104,'observed':0.4,'deciles':[{'weight':2.0,'predicted':1.23E-4,'observed':0.0},{'weight':7.0,'predicted':0.5,'observed':0.428571},{'weight':1.0,'predicted':0.880797,'observed':1.0}]}"
                .replace('\'', '"'));
  }

  @Test
  public void aRegressionsErrorsAreInTheLabelsOwnScale() {
    // The standardised labels are 1, 1, 7 and 7, whose variance is 9.
    LaneScores lane =
        new LaneScores(0, 4, 4, 18, 0, Packed.NONE, List.of(16.0, 100.0), 6, Packed.NONE, null);

    assertThat(figures(Target.REGRESSION, new Encoding.Scale(500, 10), List.of(lane)))
        .contains(entry("mae", 15.0), entry("r2", 0.5));
  }

  private static LaneScores lane(
      int lane,
      long rows,
      double weight,
      double loss,
      double correct,
      Packed bins,
      List<Double> labels) {
    return new LaneScores(lane, rows, weight, loss, correct, bins, labels, 0, Packed.NONE, null);
  }

  private static Packed bin(float score, double positive, double negative) {
    ScoreHistogram bins = new ScoreHistogram(1);
    bins.add(score, positive, negative);
    return bins.pack();
  }

  private static ValidationScore score(Target target, Encoding.Scale label, LaneScores... lanes) {
    ValidationMetrics metrics = new ValidationMetrics(target, List.of(), label);
    List.of(lanes).forEach(metrics::add);
    return metrics.score();
  }

  private static Map<String, Object> figures(
      Target target, Encoding.Scale label, List<LaneScores> lanes) {
    return score(target, label, lanes.toArray(LaneScores[]::new)).figures();
  }
}
