package io.weft.it.versions;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Event;
import io.weft.it.rig.Job;
import io.weft.it.rig.Platform;
import io.weft.it.rig.Result;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import io.weft.it.rig.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;

/**
 * An upgrade while jobs run. The jar of 0.1.0 submits each job, and so is its master and its tasks.
 * Every later command comes from this build's client.
 */
public class FirstReleaseIT {
  private static final Path OLD_JAR = Build.releaseJar("0.1.0");

  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void theNewClientLooksIntoAnOldJobAndFollowsItToItsResult() throws IOException {
    Job job = startWithTheOldClient(workspace.controlled());
    Status running = job.awaitCheckpoint();
    assertThat(Files.mismatch(jarOf(running.masterPid()), OLD_JAR)).isEqualTo(-1);

    assertThat(running.tasks())
        .extracting(Status.Task::name)
        .containsExactly("worker-0", "worker-1", "server-0");
    assertThat(weft("status", job.id()))
        .containsPattern("State +RUNNING")
        .containsPattern("worker-1 +RUNNING +localhost +" + running.task("worker-1").pid());
    assertThat(weft("threads", job.id(), "--task", "worker-1")).contains("java.lang.Thread.run");
    // The JVM prints a thread dump on its standard output, so the log now has one.
    assertThat(weft("logs", job.id(), "--task", "worker-1")).contains("java.lang.Thread.run");

    Child follower = workspace.yarnJar(List.of("wait", job.id()));
    Waiting.await("progress from the old master")
        .failFast(follower::requireAlive)
        .until(() -> follower.err().contains("% training"));
    Summary summary = workspace.letFinish(job);

    Result followed = follower.result().expect(0);
    assertThat(followed.summary()).isEqualTo(summary);
    assertThat(followed.err()).contains("Epoch 10 of 10", job.id() + " SUCCEEDED", "/out/model");
    assertThat(job.status().state()).isEqualTo("SUCCEEDED");
  }

  @Test
  public void theNewClientStopsAnOldJobAndResumesIt() throws IOException {
    // No checkpoint falls due, so the only one is that which stop asks for.
    Submission submission = workspace.controlled().with("--checkpoint-every 1h");
    Job old = startWithTheOldClient(submission);
    Status before = old.await("training", Status::isWhole);
    assertThat(before.checkpoint()).isNull();
    assertThat(Files.mismatch(jarOf(before.masterPid()), OLD_JAR)).isEqualTo(-1);

    weft("stop", old.id());
    assertThat(old.finish().expect(3).summary().state()).isEqualTo("STOPPED");
    long saved = old.status().checkpointStep();
    assertThat(saved).isGreaterThanOrEqualTo(before.step());

    Job resumed = workspace.start(submission);
    Status after = resumed.await("training", Status::isWhole);
    assertThat(Files.mismatch(jarOf(after.masterPid()), Build.RUNTIME_JAR)).isEqualTo(-1);
    // This also checks that each row counted once an epoch, over both jobs.
    workspace.letFinish(resumed);
    assertThat(resumed.events("RESTORE")).extracting(Event::step).containsExactly(saved);
  }

  private Job startWithTheOldClient(Submission submission) {
    workspace.control().holdBack();
    try (Child client =
        Platform.BUILT.yarnJar(
            workspace.getRoot().toPath(),
            workspace.cluster().confFolder(),
            OLD_JAR,
            submission.withSwitch("--detach").words())) {
      String id = client.result().expect(0).out().strip();
      return workspace.adopt(new Job(workspace.cluster(), id, submission.output()));
    }
  }

  private String weft(Object... words) {
    return workspace.cluster().weft(words).expect(0).out();
  }

  /** The jar that YARN put into a process's container. */
  private static Path jarOf(long pid) {
    return Path.of("/proc/" + pid + "/cwd/__weft__/weft.jar");
  }
}
