package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Child;
import io.weft.it.rig.Event;
import io.weft.it.rig.Job;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;

/** What goes wrong around a user's own program. */
public class ProgramFaultsIT {
  /** Saves a step on every rank and then waits for the test's word. */
  private static final String SAVE_AND_WAIT =
      """
      step="$WEFT_CHECKPOINT_DIR/$((WEFT_RESTART_COUNT + 1))"
      mkdir "$step"; echo "$WEFT_RANK" > "$step/own"; touch "$step/of-$WEFT_RANK" "$step/_DONE"
      until [ -e "$TEST_DIR/go" ]; do sleep 0.1; done
      """;

  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aGroupOutlivesItsMasterAFrozenRankAndAStopAndOnlyTheCulpritPays() throws IOException {
    Submission submission =
        workspace
            .script(SAVE_AND_WAIT + "cp -r $WEFT_RESTORE_DIR $WEFT_OUTPUT_DIR/$WEFT_RANK")
            .with("--framework pytorch --checkpoint-writers all --max-restarts 1")
            .with("--heartbeat-timeout 5s --rollback-timeout 6s");
    Job job = workspace.start(submission);
    Status first = job.await("a checkpoint", status -> status.checkpointStep() == 1);

    job.kill(first.masterPid());
    Status adopted =
        job.await("the next master", status -> status.attempt() == 2 && status.isRunning());
    assertThat(adopted.tasks()).isEqualTo(first.tasks());
    Processes.freeze(job.process(first.task("worker-1").pid()));
    Status again = job.await("a second run", status -> status.checkpointStep() == 2);

    assertThat(again.tasks()).extracting(Status.Task::restarts).containsExactly(0, 1);
    assertThat(again.task("worker-0").container()).isEqualTo(first.task("worker-0").container());
    workspace.cluster().weft("stop", job.id()).expect(0);
    assertThat(job.events("FAILURE"))
        .extracting(Event::message)
        .singleElement()
        .asString()
        .contains("worker-1", "frozen for 6 s (--rollback-timeout)");

    workspace.newFile("go");
    Job resumed = workspace.run(submission);
    assertThat(resumed.events("RESTORE")).extracting(Event::step).containsExactly(2L);
    assertThat(resumed.text("model/1/own")).isEqualTo("1\n");
    assertThat(List.of("model/0/of-1", "model/1/of-0")).allMatch(resumed::has);
    assertThat(
            workspace.cluster().weft(submission.with("--env", "RATE=0.01").words()).expect(2).err())
        .contains("--env", "--overwrite");
  }

  @Test
  public void aRankThatSleepsOnAfterItsPeersIsStoppedAndNamed() {
    Job job =
        workspace.start(
            workspace.script("[ $WEFT_RANK = 0 ] || sleep 900").with("--progress-timeout 15s"));

    assertThat(job.finish().expect(1).summary().diagnostics())
        .contains("worker-1", "after its peers ended", "--progress-timeout");
  }

  @Test
  public void aPortThatWasTakenIsTriedAgainForFree() {
    Job job =
        workspace.run(
            workspace
                .script(
                    """
                    [ "$RANK.$WEFT_RESTART_COUNT" != 0.0 ] || { echo 'bind: Address already in use' >&2; exit 1; }
                    echo "$MASTER_ADDR $RANK/$WORLD_SIZE $TORCHELASTIC_RESTART_COUNT" > "$WEFT_OUTPUT_DIR/$RANK"
                    """)
                .with("--framework pytorch --max-restarts 0"));

    assertThat(job.text("model/1")).isEqualTo("localhost 1/2 1\n");
    assertThat(job.events("FAILURE")).isEmpty();
  }

  @Test
  public void addressSpaceThatIsOnlyReservedIsExplained() {
    Job job =
        workspace.start(
            workspace
                .script("sleep 900 | dd bs=8G of=/dev/null")
                .with("--workers 1 --max-restarts 0"));

    assertThat(job.finish().expect(1).summary().diagnostics())
        .contains("virtual memory", "vmem-check-enabled", "vmem-pmem-ratio");
  }

  @Test
  public void anArchiveKeepsItsModesAndLinksAndAMissingInterpreterIsNotRetried() {
    String pack =
        "mkdir -p env/bin; printf '#!/bin/sh\\n"
            + "echo $1 > $WEFT_OUTPUT_DIR/$WEFT_RANK' > env/bin/python3; chmod +x env/bin/python3;"
            + " ln -s python3 env/bin/python; tar -C env -czf env.tar.gz bin";
    try (Child child =
        new Child(workspace.getRoot().toPath(), Map.of(), List.of("sh", "-ec", pack))) {
      child.result().expect(0);
    }
    String archive = workspace.getRoot() + "/env.tar.gz#env";

    assertThat(
            workspace
                .run(
                    Submission.program(workspace.path("out"), "env/bin/python", "ran")
                        .with("--archives", archive)
                        .with("--workers 1"))
                .text("model/0"))
        .isEqualTo("ran\n");

    Summary missing =
        workspace
            .start(
                Submission.program(workspace.path("missing"), "env/bin/python2")
                    .with("--archives", archive)
                    .with("--workers 1"))
            .finish()
            .expect(1)
            .summary();
    assertThat(missing.diagnostics()).contains("could not run env/bin/python2");
    assertThat(missing.recoveries()).isEmpty();
  }

  @Test
  public void twoDifferentOutputsOfOneNameFailTheJob() {
    Job job = workspace.start(workspace.script("echo $WEFT_RANK > $WEFT_OUTPUT_DIR/model.bin"));

    assertThat(job.finish().expect(1).summary().diagnostics())
        .contains("different files named model.bin");
  }
}
