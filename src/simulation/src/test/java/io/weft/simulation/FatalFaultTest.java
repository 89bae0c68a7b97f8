package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.Event;
import io.weft.core.FatalException;
import io.weft.core.control.Failure;
import io.weft.core.settings.Options;
import org.junit.Test;

/** A fault that no retry can cure. */
public class FatalFaultTest {
  @Test
  public void badInputFailsTheJobAtOnce() {
    String problem = "part-1 line 7: \"x\" is not a number.";
    Job job = new Job(Plan.of("sync").with(Options.WORKERS, 1));
    job.world.onSurvey =
        () -> {
          throw new FatalException(problem);
        };

    assertThat(job.fails()).isEqualTo(job.where("worker-0") + " cannot go on. " + problem);
    assertThat(job.restarted()).isEmpty();
    assertThat(job.world.now()).isLessThan(5000);
  }

  @Test
  public void aMissingClassFailsTheJobThoughOtherWorkersAreLeft() {
    Job job = Job.training(Plan.of("async"));
    long began = job.world.now();

    job.process("worker-2")
        .crash(
            new Failure(
                Failure.Kind.FATAL,
                "lacks a class or a library",
                "NoClassDefFoundError: Loss\n\tat Mine"));

    assertThat(job.fails())
        .isEqualTo(
            job.where("worker-2")
                + " lacks a class or a library.\nNoClassDefFoundError: Loss\n\tat Mine");
    assertThat(job.restarted()).isEmpty();
    assertThat(job.world.now() - began).isLessThan(500);
  }

  @Test
  public void inputWithoutRowsFailsTheJob() {
    Job job = new Job(new Plan(Workload.even("sync", 1, 4, 0, 2)));

    assertThat(job.fails()).isEqualTo("--input has no rows that can be trained on.");
  }

  @Test
  public void aRefusalByYarnFailsTheJob() {
    Job job = new Job(Plan.of("sync"));
    job.await(() -> true);

    job.master().post(new Event.Aborted("YARN refused the job's containers."));

    assertThat(job.fails()).isEqualTo("YARN refused the job's containers.");
  }
}
