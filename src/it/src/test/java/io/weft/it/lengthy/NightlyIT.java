package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import io.weft.it.trainer.TrainerControl;
import java.io.IOException;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;

/** One night's commands on a cluster: go on, evaluate, inspect, score and list. */
public class NightlyIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void theBetterModelScoresAndItsServersMayDie() throws IOException {
    Job first =
        workspace.run(workspace.controlled().with("--epochs 1 --learning-rate 0.01 --servers 2"));
    // The next job needs nothing but the model's folder.
    workspace.cluster().hdfs().delete(workspace.path("out.checkpoints"), true);
    Job second =
        workspace.run(
            workspace
                .controlled()
                .with("--init-model", workspace.path("out"))
                .with("--output", workspace.path("next")));

    Summary verdict =
        workspace
            .run(
                using(
                        Submission.evaluate(
                            workspace.path("out"),
                            workspace.path("validation"),
                            workspace.path("verdict")))
                    .with("--against", workspace.path("next")))
            .finish()
            .summary();
    assertThat(verdict.validation()).isEqualTo(first.finish().summary().validation());
    assertThat(verdict.better()).isEqualTo(workspace.path("next/model").toString());
    assertThat(workspace.cluster().weft("inspect", workspace.path("verdict")).expect(0).out())
        .contains(
            second.finish().summary().modelSha256(),
            "by " + second.id(),
            verdict.modelSha256() + ", as job 2 of its chain");
    assertThat(workspace.cluster().weft("list").expect(0).out().lines().skip(1).limit(3))
        .satisfiesExactly(
            line -> assertThat(line).contains(verdict.application(), "SUCCEEDED", "/verdict"),
            line -> assertThat(line).contains(second.id()),
            line -> assertThat(line).contains(first.id()));

    Submission predict =
        using(
            Submission.predict(
                workspace.path("verdict"), workspace.path("train"), workspace.path("mapped")));
    List<String> mapped = workspace.run(predict).predictions();
    Job served =
        workspace.startHeldBack(
            predict
                .with("--output", workspace.path("served"))
                .with("--servers 2 --worker-cores 2 --lanes 250"));
    Status before = served.await("some rows", status -> status.task("worker-1").rows() > 0);
    served.kill(before.task("server-1").pid());
    served.await("the server's end", status -> status.task("server-1").restarts() > 0);
    workspace.control().letGo();

    assertThat(served.finish().expect(0).summary().recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactly("server-1");
    assertThat(served.predictions()).hasSize(1 + Workspace.ROWS).isEqualTo(mapped);
  }

  private Submission using(Submission job) {
    return job.with("--jars", Build.TRAINERS_JAR)
        .with("--env", TrainerControl.VARIABLE + "=" + workspace.control().folder());
  }
}
