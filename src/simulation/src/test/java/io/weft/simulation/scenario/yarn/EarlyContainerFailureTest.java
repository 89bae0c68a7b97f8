package io.weft.simulation.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.Failure;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.scenario.Scenario;
import org.junit.Test;

/** A container dies, or hangs, before its task has registered. */
public class EarlyContainerFailureTest {
  private final Scenario scenario =
      new Scenario(
          Scenario.gradient("sync")
              .with(Options.START_TIMEOUT, "1m")
              .with(Options.PROGRESS_TIMEOUT, "20s"));
  private SimulatedAgent victim;

  @Test
  public void anAgentThatDiesIsReplaced() {
    onFirstAgent(() -> scenario.cluster.scheduler.after(50, () -> victim.exit(1)));

    assertReplacedAfter("lost its container, which exited with code 1.");
  }

  @Test
  public void anAgentThatHangsIsReplacedWithinTheStartTimeout() {
    onFirstAgent(() -> scenario.faults.freeze(victim, 40_000));

    scenario.await(() -> true);
    assertReplacedAfter(
        "did not register within 30 s (half of --start-timeout). Its agent never reached the master at %s. %s If the node is only slow to fetch the job's files, raise --start-timeout."
            .formatted(scenario.master().address().address(), BlockedLinkTest.ADVICE));
  }

  @Test
  public void anAgentWithoutItsGpusIsReplaced() {
    onFirstAgent(
        () ->
            victim.disable(
                new Failure(
                    Failure.Kind.GPUS_BROKEN, "could not get its GPUs", "The driver is too old.")));

    assertReplacedAfter("could not get its GPUs. The driver is too old.");
    assertThat(scenario.status(victim.task).host()).isNotEqualTo(victim.node.name);
  }

  @Test
  public void aProcessThatHangsIsRestartedInPlace() {
    scenario.cluster.onTaskStart =
        task -> {
          if (victim == null) {
            victim = task.agent;
            scenario.faults.freeze(task, 40_000);
          }
        };

    scenario.succeeds();

    assertThat(scenario.status(victim.task).container()).isEqualTo(victim.container.id);
    assertThat(scenario.messages(JobEvent.Type.FAILURE))
        .containsExactly(
            scenario.where(victim.task) + " did not start within 20 s (--progress-timeout).");
  }

  private void onFirstAgent(Runnable fault) {
    scenario.cluster.onAgentStart =
        agent -> {
          if (victim == null) {
            victim = agent;
            fault.run();
          }
        };
  }

  private void assertReplacedAfter(String cause) {
    scenario.succeeds();
    assertThat(scenario.status(victim.task).container()).isNotEqualTo(victim.container.id);
    assertThat(scenario.restarted()).isEmpty();
    assertThat(scenario.messages(JobEvent.Type.FAILURE))
        .containsExactly(victim.task + " on " + victim.node.name + " " + cause);
  }
}
