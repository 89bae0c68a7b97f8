package io.weft.it.lengthy;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;

/** What a user's own program is given, and what is kept of what it saves. */
public class ProgramFilesIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void whatAProgramOnlySavedIsItsResultAndNothingAtAllIsSaid() {
    Job file =
        workspace.run(
            workspace
                .script("echo first > state; sleep 2; echo last > state")
                .with("--workers 1 --checkpoint-file state"));
    assertThat(file.text("model/state")).isEqualTo("last\n");

    Job step =
        workspace.run(
            workspace
                .script(
                    "cd $WEFT_CHECKPOINT_DIR; for n in 9 10; do mkdir $n; echo $n > $n/state; touch"
                        + " $n/_DONE; done")
                .with("--output", workspace.path("step")));
    assertThat(step.text("model/state")).isEqualTo("10\n");
    assertThat(step.events("WARNING")).isEmpty();

    Job nothing =
        workspace.run(
            workspace
                .script("echo lost > model.pt")
                .with("--workers 1")
                .with("--output", workspace.path("nothing")));
    assertThat(nothing.finish().err())
        .contains("The program left nothing", "--checkpoint-folder")
        .doesNotContain("Model: ");
  }

  @Test
  public void aFolderComesBackWithoutItsHalfWrittenAndDeletedCheckpointsAndNoFileIsUploadedTwice()
      throws IOException {
    String script =
        """
        save() { mkdir -p out/ckpt-$1; echo $1 > out/ckpt-$1/rank-$RANK; [ $RANK = 1 ] || echo $1 > out/ckpt-$1/$2; }
        await() { until [ -e "$TEST_DIR/$1" ]; do sleep 0.1; done; }
        if [ $WEFT_RESTART_COUNT = 0 ]; then
          save 1 last; sleep 0.1; save 2 last; await second
          save 3 last; [ $RANK = 1 ] || rm -r out/ckpt-1; await third
          save 4 half; touch "$TEST_DIR/stalled-$RANK"; sleep 900
        fi
        echo out/*/* > "$WEFT_OUTPUT_DIR/found-$RANK"
        """;
    Job job =
        workspace.start(
            workspace
                .script(script)
                .with("--framework pytorch --checkpoint-folder out --checkpoints-kept 9"));
    job.await("two checkpoints", status -> indexOf(job, status).contains("ckpt-2/last"));
    workspace.newFile("second");
    job.await(
        "the third",
        status ->
            indexOf(job, status).contains("ckpt-3/last")
                && !indexOf(job, status).contains("ckpt-1/"));
    workspace.newFile("third");
    await("the stall")
        .during(Duration.ofSeconds(3))
        .until(new File(workspace.getRoot(), "stalled-0")::exists);
    job.kill(job.status().task("worker-0").agentPid());

    job.finish().expect(0);
    for (int rank = 0; rank < 2; rank++) {
      assertThat(job.text("model/found-" + rank))
          .isEqualTo(
              "out/ckpt-2/last out/ckpt-2/rank-0 out/ckpt-2/rank-1 out/ckpt-3/last"
                  + " out/ckpt-3/rank-0 out/ckpt-3/rank-1\n");
    }
    assertThat(job.text("model/out/ckpt-3/rank-1")).isEqualTo("3\n");
    assertThat(job.has("model/out/ckpt-1")).isFalse();
    assertThat(
            workspace
                .cluster()
                .hdfs()
                .globStatus(workspace.path("out.checkpoints/checkpoint-*/file-*")))
        .as("three files of each of three checkpoints")
        .hasSize(9);
  }

  @Test
  public void aScaleAndAStopGiveTimeToSaveAndAnExitWithZeroIsThenNoSuccess() throws IOException {
    // The program is the child of a shell that passes no signal on.
    String program =
        """
        trap 'sleep 1; echo "saved with $WORLD_SIZE" >> state; exit 0' TERM
        touch "$TEST_DIR/ready-$RANK-of-$WORLD_SIZE"
        until [ -e "$TEST_DIR/go" ]; do sleep 0.1; done
        """;
    Submission submission =
        workspace
            .script("sh -c '%s'; true".formatted(program.replace("'", "'\\''")))
            .with("--framework pytorch --checkpoint-file state --max-restarts 0");
    Job job = workspace.start(submission);
    await("two ranks").until(new File(workspace.getRoot(), "ready-0-of-2")::exists);
    workspace.cluster().weft("scale", job.id(), "--workers", 1).expect(0);
    await("one rank").until(new File(workspace.getRoot(), "ready-0-of-1")::exists);

    Summary stopped = workspace.cluster().weft("stop", job.id()).expect(0).summary();
    assertThat(stopped.state()).isEqualTo("STOPPED");
    assertThat(stopped.recoveries()).isEmpty();
    assertThat(job.has("_SUCCESS")).isFalse();
    workspace.newFile("go");
    assertThat(workspace.run(submission).text("model/state"))
        .isEqualTo("saved with 2\nsaved with 1\n");
  }

  @Test
  public void aStopKeepsASaveThatItWaitedForAndNoneThatADeathCutShort() {
    Map<String, String> endings =
        Map.of(
            // There is no handler, and the file is open when the stop comes.
            "waited",
            "{ touch $TEST_DIR/waited; sleep 2.5; echo whole; } > state; sleep 900",
            "cut",
            "echo whole > state; sleep 2; sh -c 'trap \"echo half > state; kill -9 \\$\\$\""
                + " TERM; touch $TEST_DIR/cut; while :; do sleep 0.1; done'; touch"
                + " $TEST_DIR/went-on");
    endings.forEach(
        (name, script) -> {
          Submission submission =
              workspace
                  .script("[ ! -s state ] || exit 0; " + script)
                  .with("--workers 1 --checkpoint-file state")
                  .with("--output", workspace.path(name));
          Job job = workspace.start(submission);
          await(name).until(new File(workspace.getRoot(), name)::exists);
          assertThat(workspace.cluster().weft("stop", job.id()).expect(0).summary().diagnostics())
              .startsWith("Stopped at version 1.");
          assertThat(workspace.run(submission).text("model/state")).isEqualTo("whole\n");
        });
    assertThat(new File(workspace.getRoot(), "went-on")).doesNotExist();
  }

  @Test
  public void aFileThatAnExceptionClosedDoesNotCountThoughTheExitIsSlow() {
    String script =
        """
        [ $WEFT_RESTART_COUNT = 0 ] || exit 0
        echo whole > state; sleep 2
        echo half > state; echo 'Traceback (most recent call last):' >&2; sleep 3; exit 1
        """;
    assertThat(
            workspace
                .run(workspace.script(script).with("--workers 1 --checkpoint-file state"))
                .text("model/state"))
        .isEqualTo("whole\n");
  }

  @Test
  public void foldersAndNamesOfAnyAlphabetAreShipped() throws IOException {
    workspace.write("données/modèle/réglages $(x).txt", "remote folder\n");
    workspace.write("größe.txt", "remote file\n");
    // A shell makes the local names, which this JVM's locale may lack. The client runs in the C
    // locale, as under cron.
    Files.writeString(
        workspace.getRoot().toPath().resolve("submit.sh"),
        """
        mkdir -p проект/pkg/empty; echo local folder > проект/pkg/数据.txt; echo local file > 'café "1".txt'
        printf '#!/bin/sh\\ncat "$@" > "$WEFT_OUTPUT_DIR/all"; ls проект/pkg/empty' > проект/run
        exec "$1" submit --workers 1 --output "$2/out" --files "проект,café \\"1\\".txt,$2/données,$2/größe.txt#ß/x" \\
          -- проект/run проект/pkg/数据.txt 'café "1".txt' 'données/modèle/réglages $(x).txt' ß/x
        """);
    try (Child child =
        new Child(
            workspace.getRoot().toPath(),
            Map.of("HADOOP_CONF_DIR", workspace.cluster().confFolder().toString(), "LC_ALL", "C"),
            List.of("sh", "-e", "submit.sh", Build.SCRIPT, workspace.path("out").getParent()))) {
      Job job =
          workspace.adopt(
              new Job(
                  workspace.cluster(),
                  child.result().expect(0).summary().application(),
                  workspace.path("out").toString()));
      assertThat(job.text("model/all"))
          .isEqualTo("local folder\nlocal file\nremote folder\nremote file\n");
    }
  }

  private static String indexOf(Job job, Status status) {
    return status.checkpoint() == null
        ? ""
        : job.text(status.checkpoint().path() + "/folder-0.json");
  }
}
