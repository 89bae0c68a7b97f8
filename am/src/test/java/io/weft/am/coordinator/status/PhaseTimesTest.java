package io.weft.am.coordinator.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.Map;
import org.junit.Test;

/** The time that a job spends on each kind of work. */
public class PhaseTimesTest {
  @Test
  public void aPhaseThatRecursIsAddedUpInItsFirstPlace() {
    PhaseTimes times = new PhaseTimes(Map.of(), "starting", 1000);
    times.enter("training", 1500);
    times.enter("validating", 3500);
    times.enter("training", 3750);
    times.enter("training", 4000);
    times.enter("exporting", 4750);

    assertThat(times.seconds())
        .containsExactly(entry("starting", 0.5), entry("training", 3.0), entry("validating", 0.25));
  }

  @Test
  public void aLaterMasterAddsToTheTimesOfAnEarlierOne() {
    PhaseTimes first = new PhaseTimes(Map.of(), "starting", 0);
    first.enter("training", 100);
    first.enter("training", 400);

    PhaseTimes second = new PhaseTimes(first.millis(), "starting", 9000);
    second.enter("training", 9010);
    second.enter("exporting", 9030);

    assertThat(second.millis()).containsExactly(entry("starting", 110L), entry("training", 320L));
  }

  @Test
  public void aClockThatIsSetBackTakesNoTimeAway() {
    PhaseTimes times = new PhaseTimes(Map.of("training", 70L), "training", 1000);
    times.enter("training", 400);
    times.enter("exporting", 430);

    assertThat(times.millis()).containsExactly(entry("training", 100L));
  }
}
