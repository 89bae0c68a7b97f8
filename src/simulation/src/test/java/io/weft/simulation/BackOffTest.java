package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** A task that keeps failing is restarted ever more slowly. */
public class BackOffTest {
  private final Job job = Job.training(oneNode());

  @Test
  public void thePauseDoublesUpToHalfAMinute() {
    List<Long> halfSeconds = new ArrayList<>();
    for (int failure = 0; failure < 9; failure++) {
      halfSeconds.add(crashAndTimeThePause() / 500);
    }

    assertThat(halfSeconds).containsExactly(0L, 1L, 2L, 4L, 8L, 16L, 32L, 60L, 60L);
    job.succeeds();
  }

  @Test
  public void aHealthyStretchEndsIt() {
    crashAndTimeThePause();
    crashAndTimeThePause();
    job.pass(10_000);

    assertThat(crashAndTimeThePause()).isLessThan(100);
    job.succeeds();
  }

  private long crashAndTimeThePause() {
    TaskProgram old = job.process("server-0");
    old.crash();
    long pause = job.await(() -> job.process("server-0") != old);
    job.await(() -> job.status("server-0").state() == JobState.RUNNING);
    return pause;
  }

  /** The only node cannot be blacklisted, so every restart is in place. */
  private static Plan oneNode() {
    Plan plan = Plan.of("async").with(Options.MAX_RESTARTS, 20);
    plan.nodes = 1;
    return plan;
  }
}
