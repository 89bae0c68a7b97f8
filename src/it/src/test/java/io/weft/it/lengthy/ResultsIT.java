package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Result;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Waiting;
import io.weft.it.trainer.InjectedFault;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.junit.Rule;
import org.junit.Test;

/** What becomes of a job's folders, and of the result in them, when later jobs and people come. */
public class ResultsIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aResultOutlivesLaterJobsThatAreKilledOrFail() throws IOException {
    Submission submission = workspace.controlled().with("--workers 1 --checkpoints-kept 1");
    Job first = workspace.run(submission);
    Map<String, String> result = resultOf(first);
    assertThat(result.get("_SUCCESS")).contains(first.id());
    String last = first.status().checkpointStep() + " ";

    Submission longer = submission.with("--epochs 40");
    Job killed = workspace.startHeldBack(longer);
    Status resumed = killed.awaitProgress();
    killed.await("a checkpoint of its own", status -> status.checkpointStep() > resumed.step());
    workspace.cluster().weft("kill", killed.id()).expect(0);
    assertThat(resultOf(first)).isEqualTo(result);
    assertThat(killed.text("_unfinished/summary.json")).contains(killed.id(), "KILLED");
    assertThat(
            workspace
                .cluster()
                .weft("checkpoints", "list", workspace.path("out"))
                .expect(0)
                .out()
                .lines())
        .as("the result's checkpoint")
        .anyMatch(line -> line.startsWith(last));
    assertThat(workspace.cluster().weft(submission.words()).expect(0).summary().application())
        .isEqualTo(first.id());

    workspace.control().letGo();
    workspace.control().order("worker-0", InjectedFault.EXIT);
    Submission afresh = submission.with("--seed 2 --max-restarts 0").withSwitch("--overwrite");
    Job failed = workspace.start(afresh);
    failed.finish().expect(1);
    assertThat(resultOf(first)).isEqualTo(result);
    assertThat(failed.report().getDiagnostics()).contains("/_unfinished/report.html");
    assertThat(failed.text("_unfinished/report.html")).contains(failed.id());

    Job next = workspace.start(afresh);
    workspace.letFinish(next);
    assertThat(next.events("RESTORE")).isEmpty();
    assertThat(next.text("_SUCCESS")).contains(next.id());
    assertThat(next.has("_unfinished")).isFalse();
  }

  @Test
  public void aFileThatAppearsInTheResultsPlaceFailsTheJobAndStays() throws IOException {
    Job job = workspace.startHeldBack(workspace.controlled().with("--workers 1"));
    workspace.write("out/model/net.py", "mine");
    workspace.control().letGo();

    assertThat(job.finish().expect(1).summary().diagnostics())
        .startsWith(workspace.path("out/model/net.py") + " lies where");
    assertThat(job.report().getCurrentApplicationAttemptId().getAttemptId()).isEqualTo(1);
    assertThat(job.text("model/net.py")).isEqualTo("mine");
    assertThat(job.has("_SUCCESS")).isFalse();
  }

  @Test
  public void aJobWhoseOutputFolderIsRemovedSaysSoAndCanBeResumed() throws IOException {
    Submission submission = workspace.controlled().with("--workers 1");
    Job job = workspace.startHeldBack(submission);
    job.awaitCheckpoint();
    workspace.cluster().hdfs().delete(workspace.path("out"), true);

    assertThat(job.finish().expect(1).summary().diagnostics())
        .startsWith(workspace.path("out") + " was removed");
    Job again = workspace.start(submission);
    workspace.letFinish(again);
    assertThat(again.events("RESTORE")).hasSize(1);
  }

  @Test
  public void aMasterThatMayNotWriteSaysSoFirst() throws IOException {
    // Room for the client's files, and none for the master's.
    workspace.cluster().hdfs().mkdirs(workspace.path("out"));
    ((DistributedFileSystem) workspace.cluster().hdfs())
        .setQuota(workspace.path("out"), 3, Long.MAX_VALUE);
    Job job = workspace.start(workspace.logistic());

    Result result = job.finish().expect(1);
    assertThat(job.report().getDiagnostics()).hasSizeLessThan(4096);
    for (String text : List.of(job.report().getDiagnostics(), result.summary().diagnostics())) {
      assertThat(text.lines().findFirst().orElseThrow()).contains("quota", "/out");
    }
    assertThat(result.err()).doesNotContain("\tat ");
  }

  @Test
  public void aJobOnViewFsOutlivesAHangUpAndItsMaster() {
    Submission submission =
        workspace
            .controlled()
            .with(
                "--workers 1 --output viewfs://results/test/out --staging-dir"
                    + " viewfs://results/test/staging")
            .with(
                "-D",
                "fs.viewfs.mounttable.results.link./test=" + workspace.path("out").getParent());
    workspace.control().holdBack();
    Child submit = workspace.yarnJar(submission.words());
    Job job =
        workspace.adopt(
            new Job(workspace.cluster(), submit.application(), workspace.path("out").toString()));

    Processes.signal("HUP", submit.handle());
    assertThat(submit.result().expect(4).err()).contains("weft wait " + job.id());
    Status before =
        Waiting.await("a checkpoint")
            .until(
                () -> statusOf(job), status -> status.isRunning() && status.checkpointStep() > 0);
    job.kill(before.masterPid());
    Status after =
        Waiting.await("the next master")
            .until(() -> statusOf(job), status -> status.attempt() == 2 && status.isWhole());

    assertThat(after.task("server-0").pid()).isEqualTo(before.task("server-0").pid());
    workspace.letFinish(job);
  }

  private Status statusOf(Job job) {
    return Status.parse(
        workspace
            .cluster()
            .weft("status", job.id(), "--json", "--staging-dir", workspace.path("staging"))
            .expect(0)
            .out());
  }

  private static Map<String, String> resultOf(Job job) {
    return Maps.toMap(
        List.of(
            "_SUCCESS",
            "summary.json",
            "report.html",
            "model/model.json",
            "model/weights.safetensors"),
        name -> new String(job.read(name), StandardCharsets.ISO_8859_1));
  }
}
