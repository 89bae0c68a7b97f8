package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Event;
import io.weft.it.rig.Job;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import io.weft.it.rig.Summary;
import io.weft.it.rig.Waiting;
import org.junit.Rule;
import org.junit.Test;

/** Faults while the job has no master to see them. */
public class MasterIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aServerThatDiesUnderAFrozenMasterIsRolledBackByTheNextOne() {
    Job job = workspace.startHeldBack(workspace.controlled().with("--servers 2"));
    Status before = job.awaitCheckpoint();
    ProcessHandle master = job.process(before.masterPid());

    Processes.freeze(master);
    job.kill(before.task("server-1").pid());
    Waiting.await("YARN's next attempt")
        .until(() -> job.report().getCurrentApplicationAttemptId().getAttemptId() == 2);
    // It has the news of the server in its socket, and YARN is about to kill it.
    Processes.signal("CONT", master);
    Status after =
        job.await("the next master", status -> status.attempt() == 2 && status.isWhole());
    Summary summary = workspace.letFinish(job);

    assertThat(summary.recoveries()).extracting(Summary.Recovery::task).contains("master");
    assertThat(job.events("RESTORE"))
        .extracting(Event::step)
        .last()
        .matches(step -> step >= before.checkpointStep());
    for (String survivor : new String[] {"worker-0", "worker-1", "server-0"}) {
      assertThat(after.task(survivor).pid()).isEqualTo(before.task(survivor).pid());
    }
  }

  @Test
  public void aJobWhoseLastMasterDiesFailsAndLeavesNothing() {
    Job job = workspace.startHeldBack(workspace.controlled().with("--workers 1 --max-restarts 0"));

    job.kill(job.awaitCheckpoint().masterPid());

    assertThat(job.finish().expect(1).summary().state()).isEqualTo("FAILED");
    assertThat(job.has("summary.json")).isTrue();
    assertThat(job.has("_SUCCESS")).isFalse();
    assertThat(
            workspace
                .cluster()
                .weft("checkpoints", "verify", workspace.path("out.checkpoints"))
                .expect(0)
                .out())
        .contains("OK");
  }
}
