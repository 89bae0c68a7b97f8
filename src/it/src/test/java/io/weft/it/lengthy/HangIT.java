package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Event;
import io.weft.it.rig.Job;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import io.weft.it.rig.Summary;
import io.weft.it.rig.Waiting;
import io.weft.it.trainer.InjectedFault;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.Rule;
import org.junit.Test;

/** A task that lives but makes no progress is given up at a deadline, whatever the cause. */
public class HangIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aWorkerThatIsStuckInUserCodeIsDumpedAndRestarted() {
    Job job =
        workspace.startHeldBack(
            workspace.controlled().with("--mode sync --batch-size 96 --progress-timeout 25s"));
    Status status = job.await("training", Status::isWhole);

    workspace.control().order("worker-1", InjectedFault.HANG);
    Waiting.await("the stuck thread")
        .until(
            () ->
                workspace
                    .cluster()
                    .weft("threads", job.id(), "--task", "worker-1")
                    .expect(0)
                    .out()
                    .contains("waitForEver"));
    assertThat(workspace.cluster().weft("logs", job.id(), "--task", "worker-1").expect(0).out())
        .contains("waitForEver");
    job.awaitReplacement(status.task("worker-1"));
    Summary summary = workspace.letFinish(job);

    assertThat(summary.recoveries())
        .as("the worker that waited for it is not blamed")
        .singleElement()
        .satisfies(
            recovery -> {
              assertThat(recovery.task()).isEqualTo("worker-1");
              assertThat(recovery.cause()).contains("no progress", "--progress-timeout");
            });
    assertThat(job.events("THREADS"))
        .extracting(Event::message)
        .singleElement()
        .asString()
        .contains("waitForEver");
  }

  @Test
  public void aFrozenServerAndAFrozenContainerAreGivenUp() {
    Job job = workspace.startHeldBack(workspace.controlled().with("--rollback-timeout 10s"));
    Status status = job.awaitCheckpoint();

    Processes.freeze(job.process(status.task("server-0").pid()));
    job.awaitReplacement(status.task("server-0"));
    Status.Task worker = status.task("worker-1");
    Processes.freeze(job.process(worker.agentPid()));
    Processes.freeze(job.process(worker.pid()));
    job.awaitReplacement(worker);

    assertThat(workspace.letFinish(job).recoveries())
        .extracting(recovery -> recovery.task() + " " + recovery.cause())
        .containsExactly(
            "server-0 was silent for 10 s (--rollback-timeout)",
            "worker-1 had a container that was silent for 8 s (--heartbeat-timeout)");
  }

  @Test
  public void containersThatDieOrFreezeBeforeTheyRegisterAreReplaced() throws IOException {
    File home = workspace.newFolder();
    Path java = Files.createDirectory(home.toPath().resolve("bin")).resolve("java");
    Files.writeString(
        java,
        """
        #!/bin/sh
        case "$*" in
          *' worker-1 '*) mkdir '%1$s/died' && { echo 'no such disk' >&2; exit 7; } ;;
          *' worker-2 '*) mkdir '%1$s/froze' && kill -STOP $$ ;;
        esac
        exec '%2$s' "$@"
        """
            .formatted(home, Build.JAVA));
    Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));

    Job job =
        workspace.start(
            workspace
                .controlled()
                .with("--workers 3 --start-timeout 60s")
                .with("--java-home", home));
    workspace.letFinish(job);

    assertThat(job.events("FAILURE"))
        .extracting(Event::message)
        .satisfiesExactly(
            died -> assertThat(died).contains("worker-1", "code 7", "no such disk"),
            froze -> assertThat(froze).contains("worker-2", "did not register"));
  }
}
