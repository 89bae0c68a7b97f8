package io.weft.simulation.scenario.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Event;
import io.weft.core.FatalException;
import io.weft.core.control.Failure;
import io.weft.core.settings.Options;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.job.builtin.SimulatedInput;
import io.weft.simulation.job.gradient.GradientJob;
import io.weft.simulation.scenario.Scenario;
import org.junit.Test;

/** A fault that no retry can cure. */
public class FatalFaultTest {
  @Test
  public void badInputFailsTheJobAtOnce() {
    String problem = "part-1 line 7: \"x\" is not a number.";
    Scenario scenario = new Scenario(Scenario.gradient("sync").with(Options.WORKERS, 1));
    scenario.onEach(
        SimulatedInput.Surveyed.class,
        lane -> {
          throw new FatalException(problem);
        });

    assertThat(scenario.fails())
        .isEqualTo(scenario.where("worker-0") + " cannot go on. " + problem);
    assertThat(scenario.restarted()).isEmpty();
    assertThat(scenario.cluster.now()).isLessThan(5000);
  }

  @Test
  public void aMissingClassFailsTheJobThoughOtherWorkersAreLeft() {
    Scenario scenario = Scenario.training(Scenario.gradient("async"));
    long began = scenario.cluster.now();

    scenario
        .process("worker-2")
        .crash(
            new Failure(
                Failure.Kind.FATAL,
                "lacks a class or a library",
                "NoClassDefFoundError: Loss\n\tat Mine"));

    assertThat(scenario.fails())
        .isEqualTo(
            scenario.where("worker-2")
                + " lacks a class or a library.\nNoClassDefFoundError: Loss\n\tat Mine");
    assertThat(scenario.restarted()).isEmpty();
    assertThat(scenario.cluster.now() - began).isLessThan(500);
  }

  @Test
  public void inputWithoutRowsFailsTheJob() {
    Scenario scenario = new Scenario(new SimulationConfig(GradientJob.even("sync", 1, 4, 0, 2)));

    assertThat(scenario.fails()).isEqualTo("--input has no rows that can be trained on.");
  }

  @Test
  public void aRefusalByYarnFailsTheJob() {
    Scenario scenario = new Scenario(Scenario.gradient("sync"));
    scenario.await(() -> true);

    scenario.master().post(new Event.Aborted("YARN refused the job's containers."));

    assertThat(scenario.fails()).isEqualTo("YARN refused the job's containers.");
  }
}
