package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.Lab;
import io.weft.it.rig.Build;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import io.weft.it.trainer.Strings;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;

/** Predictions are the same rows, once each and in order, whatever dies. */
public class PredictIT {
  @Rule public final Lab lab = new Lab();

  @Test
  public void aKilledWorkerAndAKilledMasterChangeNoRow() {
    lab.run(lab.puppet().with("--epochs 1"));
    Submission predict =
        Submission.predict(lab.path("out"), lab.path("train"), lab.path("calm"))
            .with("--jars", Build.TRAINERS_JAR)
            .with("--env", Strings.VARIABLE + "=" + lab.strings().folder());
    List<String> calm = lab.run(predict).predictions();

    Job job = lab.startHeldBack(predict.with("--output", lab.path("tried")).with("--lanes 250"));
    Status first = job.await("some rows", status -> status.task("worker-1").rows() > 0);
    job.kill(first.masterPid());
    job.await(
        "the next master",
        status ->
            status.attempt() == 2
                && status.task("worker-1").rows() > first.task("worker-1").rows());
    job.kill(first.task("worker-1").pid());
    job.await("the worker's end", status -> status.task("worker-1").restarts() > 0);
    lab.strings().letGo();

    Summary summary = job.finish().expect(0).summary();
    assertThat(summary.rowsPerEpoch()).containsExactly((long) Lab.ROWS);
    assertThat(summary.recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactly("master", "worker-1");
    assertThat(job.predictions()).hasSize(1 + Lab.ROWS).isEqualTo(calm);
  }
}
