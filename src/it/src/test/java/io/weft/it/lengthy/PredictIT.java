package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import io.weft.it.trainer.TrainerControl;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;

/** Predictions are the same rows, once each and in order, whatever dies. */
public class PredictIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aKilledWorkerAndAKilledMasterChangeNoRow() {
    workspace.run(workspace.controlled().with("--epochs 1"));
    Submission predict =
        Submission.predict(
                workspace.path("out"), workspace.path("train"), workspace.path("undisturbed"))
            .with("--jars", Build.TRAINERS_JAR)
            .with("--env", TrainerControl.VARIABLE + "=" + workspace.control().folder());
    List<String> undisturbed = workspace.run(predict).predictions();

    Job job =
        workspace.startHeldBack(
            predict.with("--output", workspace.path("disturbed")).with("--lanes 250"));
    Status first = job.await("some rows", status -> status.task("worker-1").rows() > 0);
    job.kill(first.masterPid());
    job.await(
        "the next master",
        status ->
            status.attempt() == 2
                && status.task("worker-1").rows() > first.task("worker-1").rows());
    job.kill(first.task("worker-1").pid());
    job.await("the worker's end", status -> status.task("worker-1").restarts() > 0);
    workspace.control().letGo();

    Summary summary = job.finish().expect(0).summary();
    assertThat(summary.rowsPerEpoch()).containsExactly((long) Workspace.ROWS);
    assertThat(summary.recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactly("master", "worker-1");
    assertThat(job.predictions()).hasSize(1 + Workspace.ROWS).isEqualTo(undisturbed);
  }
}
