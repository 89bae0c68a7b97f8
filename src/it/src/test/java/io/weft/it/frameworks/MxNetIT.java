package io.weft.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Example;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Summary;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;

/** MXNet's own scheduler, servers and workers, with its library shipped by the job. */
public class MxNetIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void inSyncModeTheGroupResumesAfterAWorkersAndAServersDeath() {
    ExampleRun run = run("sync");
    double undisturbed = run.undisturbedLoss();
    Job job = run.start();

    run.kill(job, "worker-1", Status.Task::pid);
    run.kill(job, "server-0", Status.Task::pid);

    run.assertRecovered(job, undisturbed, 1e-3, "worker-1", "server-0");
  }

  @Test
  public void inAsyncModeALostWorkerComesBackAlone() {
    ExampleRun run = run("async");
    Job job = run.start();
    Status before = job.await("a checkpoint", status -> status.checkpointStep() > 0);

    Status after = run.kill(job, "worker-1", Status.Task::pid);

    assertThat(List.of("worker-0", "server-0"))
        .allMatch(name -> after.task(name).pid() == before.task(name).pid());
    assertThat(job.finish().expect(0).summary().recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactly("worker-1");
    assertThat(Example.Metrics.of(job).resumedAt()).as("rank 0 ran straight through").isZero();
  }

  private ExampleRun run(String mode) {
    return new ExampleRun(
        workspace,
        Example.in("xgboost", "mxnet"),
        150,
        submission ->
            submission
                .with("--mode", mode)
                .with("--ports 29000-29999")
                .with("--native-libs", Build.installed("mxnet")),
        List.of("--kvstore", "dist_" + mode));
  }
}
