package io.weft.simulation.defect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import java.util.stream.Stream;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** Shows that each invariant can fail, and that it is the planted defect that makes it fail. */
@RunWith(Parameterized.class)
public class PlantedDefectTest {
  static final List<PlantedDefect> DEFECTS =
      Stream.of(
              CommonDefects.ALL,
              GradientDefects.ALL,
              AggregatorDefects.ALL,
              PredictionDefects.ALL,
              ProgramDefects.ALL)
          .flatMap(List::stream)
          .toList();

  private static final long LONGEST_HISTORY = 1_000_000;

  private final PlantedDefect defect;

  public PlantedDefectTest(PlantedDefect defect) {
    this.defect = defect;
  }

  @Parameterized.Parameters(name = "{0}")
  public static List<PlantedDefect> defects() {
    return DEFECTS;
  }

  @Test
  public void itsInvariantCatchesIt() {
    Scenario scenario = new Scenario(defect.config().get());
    // Another invariant might catch it first, and so hide that this one is blind.
    scenario.cluster.invariants.removeIf(invariant -> invariant.getClass() != defect.caughtBy());
    scenario.cluster.scheduler.after(
        LONGEST_HISTORY,
        () -> {
          throw new IllegalStateException("The job hangs, and the invariant has not noticed.");
        });
    defect.plant().accept(scenario);
    assertThatThrownBy(
            () -> {
              throw new IllegalStateException("The job ended unchallenged: " + run(scenario));
            })
        .isInstanceOf(AssertionError.class)
        .hasMessageStartingWith(defect.caughtBy().getSimpleName() + ": ");
  }

  @Test
  public void withoutItTheSameHistoryKeepsEveryInvariant() {
    assertThat(run(new Scenario(defect.config().get())).state()).isEqualTo(JobState.SUCCEEDED);
  }

  private Summary run(Scenario scenario) {
    defect.script().accept(scenario);
    return scenario.cluster.runToEnd();
  }
}
