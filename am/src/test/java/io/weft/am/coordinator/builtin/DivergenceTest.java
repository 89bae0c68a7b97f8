package io.weft.am.coordinator.builtin;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.InputStatistics;
import io.weft.am.coordinator.metrics.ValidationScore;
import io.weft.api.Target;
import io.weft.core.features.Encoding;
import io.weft.core.training.Schedule;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.Test;

/** When a finite loss fails the job. */
public class DivergenceTest {
  private static final InputStatistics BINARY = input(Target.BINARY, 2);

  @Test
  public void aKnownLossDivergesAtTwiceThatOfAModelThatKnowsNothing() {
    assertThat(Divergence.of(List.of(0.1, 1.38), true, BINARY, null)).isEmpty();
    assertThat(Divergence.of(List.of(9.0, 1.39), true, BINARY, null).orElseThrow())
        .contains("1.390 after epoch 2", "knows nothing has 0.6931", "--learning-rate");
    assertThat(Divergence.of(List.of(4.6), true, input(Target.MULTICLASS, 10), null)).isEmpty();
    assertThat(Divergence.of(List.of(4.7), true, input(Target.MULTICLASS, 10), null)).isPresent();
    assertThat(Divergence.of(List.of(0.9), true, input(Target.REGRESSION, 0), null)).isEmpty();
    assertThat(Divergence.of(List.of(1.1), true, input(Target.REGRESSION, 0), null)).isPresent();
  }

  @Test
  public void aUsersOwnLossIsComparedWithItsFirstEpoch() {
    assertThat(Divergence.of(List.of(100.0, 199.0), false, BINARY, null)).isEmpty();
    assertThat(Divergence.of(List.of(100.0, 201.0), false, BINARY, null).orElseThrow())
        .contains("the first epoch has 100.0");
    assertThat(Divergence.of(List.of(-3.0, -4.0), false, BINARY, null)).isEmpty();
  }

  @Test
  public void onlyTheEpochThatWouldBePublishedCounts() {
    assertThat(Divergence.of(List.of(50.0, 9.0, 0.4), true, BINARY, null)).isEmpty();
    assertThat(Divergence.of(List.of(), true, BINARY, null)).isEmpty();
  }

  @Test
  public void aModelThatBeatsAConstantHasNotDiverged() {
    for (String measure : List.of("logloss", "rmse")) {
      Map<String, Number> constant = Map.of(measure, 0.6);
      assertThat(
              Divergence.of(
                  List.of(5.0), true, BINARY, new ValidationScore(0.5, Map.of(), constant)))
          .isEmpty();
      assertThat(
              Divergence.of(
                  List.of(5.0), true, BINARY, new ValidationScore(0.7, Map.of(), constant)))
          .isPresent();
    }
  }

  @Test
  public void aModelWithoutALabelIsNotJudged() {
    assertThat(Divergence.of(List.of(1.0, 50.0), false, input(Target.CLUSTER, 0), null)).isEmpty();
  }

  private static InputStatistics input(Target target, int classes) {
    List<String> names = IntStream.range(0, classes).mapToObj(Integer::toString).toList();
    Encoding encoding = new Encoding(names, Encoding.Scale.NONE, 1, 1, List.of(), List.of(), null);
    return new InputStatistics(List.of(), encoding, target, new Schedule(1, 3, 1, 1));
  }
}
