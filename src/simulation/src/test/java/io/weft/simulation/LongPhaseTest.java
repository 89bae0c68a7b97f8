package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.util.List;
import org.junit.Test;

/** Work that takes far longer than any timeout, but keeps moving, is not a hang. */
public class LongPhaseTest {
  /** Above the progress timeout, and above the job's own limit of twice that and a minute. */
  private static final long LONG = 90_000;

  @Test
  public void readingTheInput() {
    Plan plan = impatient(Workload.even("sync", 1, 2, 10, 2));
    plan.blockTime = 5000;
    plan.blocksPerLane = 30;

    assertOutlasts(new Job(plan), "reading the input");
  }

  @Test
  public void validating() {
    Plan plan = impatient(new Workload("sync", 1, "sgd", 1, 20, List.of(10, 10), 20 * 1024));
    plan.batchTime = 5000;

    assertOutlasts(new Job(plan), "validating");
  }

  @Test
  public void writingTheLastCheckpoint() {
    Plan plan = impatient(Workload.even("sync", 1, 2, 10, 2));
    plan.chunkTime = 1500;

    assertOutlasts(new Job(plan), "saving the last checkpoint");
  }

  @Test
  public void loadingACheckpoint() {
    Plan plan = impatient(Workload.even("sync", 1, 2, 10, 2));
    Job job = new Job(plan);
    job.await(() -> job.world.status().step() > 10);
    job.faults.stop();
    job.world.runToEnd();
    plan.chunkTime = 1500;
    job.world.submit();

    assertOutlasts(job, "loading the model into the servers");
  }

  @Test
  public void writingTheModel() {
    Plan plan = impatient(Workload.even("sync", 1, 2, 10, 2));
    Job job = new Job(plan);
    job.await(() -> job.world.status().activity().equals("validating"));
    plan.chunkTime = 1500;

    assertOutlasts(job, "writing the model");
  }

  private static Plan impatient(Workload workload) {
    Plan plan = new Plan(workload).with(Options.PROGRESS_TIMEOUT, "10s");
    plan.allowance = 1_000_000;
    return plan;
  }

  private static void assertOutlasts(Job job, String activity) {
    job.await(() -> job.world.status().activity().equals(activity));
    long began = job.world.now();
    job.world.runUntil(() -> !job.world.status().activity().equals(activity));
    assertThat(job.world.now() - began).isGreaterThan(LONG);
    job.succeeds();
    assertThat(job.messages(JobEvent.Type.FAILURE)).isEmpty();
    assertThat(job.messages(JobEvent.Type.WARNING)).isEmpty();
  }
}
