package io.weft.simulation.scenario.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.scenario.Scenario;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** A task that keeps failing is restarted ever more slowly. */
public class BackOffTest {
  private final Scenario scenario = Scenario.training(oneNode());

  @Test
  public void thePauseDoublesUpToHalfAMinute() {
    List<Long> halfSeconds = new ArrayList<>();
    for (int failure = 0; failure < 9; failure++) {
      halfSeconds.add(crashAndTimeThePause() / 500);
    }

    assertThat(halfSeconds).containsExactly(0L, 1L, 2L, 4L, 8L, 16L, 32L, 60L, 60L);
    scenario.succeeds();
  }

  @Test
  public void aHealthyStretchEndsIt() {
    crashAndTimeThePause();
    crashAndTimeThePause();
    scenario.pass(10_000);

    assertThat(crashAndTimeThePause()).isLessThan(100);
    scenario.succeeds();
  }

  private long crashAndTimeThePause() {
    SimulatedTask old = scenario.process("server-0");
    old.crash();
    long pause = scenario.await(() -> scenario.process("server-0") != old);
    scenario.await(() -> scenario.status("server-0").state() == JobState.RUNNING);
    return pause;
  }

  /** The only node cannot be blacklisted, so every restart is in place. */
  private static SimulationConfig oneNode() {
    SimulationConfig config = Scenario.gradient("async").with(Options.MAX_RESTARTS, 20);
    config.nodes = 1;
    return config;
  }
}
