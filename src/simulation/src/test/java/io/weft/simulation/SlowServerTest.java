package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.Test;

/** Fast workers meet a slow server. */
public class SlowServerTest {
  @Test
  public void aWorkerRunsAtMostTwoBatchesAheadOfIt() {
    Plan plan = Plan.of("async");
    plan.batchTime = 20;
    Job job = Job.training(plan);
    WorkerProgram worker = job.worker("worker-0");
    int before = worker.batches();

    job.faults.freeze(job.process("server-1"), 3000);
    job.pass(2900);

    assertThat(worker.batches() - before).isBetween(0, 2);
    job.succeeds();
    assertThat(job.restarted()).isEmpty();
  }
}
