package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.Failure;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import org.junit.Test;

/** A container dies, or hangs, before its task has registered. */
public class StillbornContainerTest {
  private final Job job =
      new Job(
          Plan.of("sync").with(Options.START_TIMEOUT, "1m").with(Options.PROGRESS_TIMEOUT, "20s"));
  private Agent victim;

  @Test
  public void anAgentThatDiesIsReplaced() {
    onFirstAgent(() -> job.world.scheduler.after(50, () -> victim.exit(1)));

    assertReplacedAfter("lost its container, which exited with code 1.");
  }

  @Test
  public void anAgentThatHangsIsReplacedWithinTheStartTimeout() {
    onFirstAgent(() -> job.faults.freeze(victim, 40_000));

    job.await(() -> true);
    assertReplacedAfter(
        "did not register within 30 s (half of --start-timeout). Its agent never reached the master at %s. %s If the node is only slow to fetch the job's files, raise --start-timeout."
            .formatted(job.master().address().address(), BlockedLinkTest.ADVICE));
  }

  @Test
  public void anAgentWithoutItsGpusIsReplaced() {
    onFirstAgent(
        () ->
            victim.disable(
                new Failure(
                    Failure.Kind.GPUS_BROKEN, "could not get its GPUs", "The driver is too old.")));

    assertReplacedAfter("could not get its GPUs. The driver is too old.");
    assertThat(job.status(victim.task).host()).isNotEqualTo(victim.node.name);
  }

  @Test
  public void aProcessThatHangsIsRestartedInPlace() {
    job.world.onTaskStart =
        task -> {
          if (victim == null) {
            victim = task.agent;
            job.faults.freeze(task, 40_000);
          }
        };

    job.succeeds();

    assertThat(job.status(victim.task).container()).isEqualTo(victim.lease.id);
    assertThat(job.messages(JobEvent.Type.FAILURE))
        .containsExactly(
            job.where(victim.task) + " did not start within 20 s (--progress-timeout).");
  }

  private void onFirstAgent(Runnable fault) {
    job.world.onAgentStart =
        agent -> {
          if (victim == null) {
            victim = agent;
            fault.run();
          }
        };
  }

  private void assertReplacedAfter(String cause) {
    job.succeeds();
    assertThat(job.status(victim.task).container()).isNotEqualTo(victim.lease.id);
    assertThat(job.restarted()).isEmpty();
    assertThat(job.messages(JobEvent.Type.FAILURE))
        .containsExactly(victim.task + " on " + victim.node.name + " " + cause);
  }
}
