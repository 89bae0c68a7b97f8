package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Job;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import io.weft.it.rig.Summary;
import io.weft.it.rig.Waiting;
import java.util.List;

/** One job of 3 workers and 2 servers, put through every kind of death in turn and then resized. */
public final class FaultSequence {
  private final Job job;

  private FaultSequence(Job job) {
    this.job = job;
  }

  /** Returns the summary, once it has checked that every row counted once an epoch. */
  public static Summary run(Workspace workspace, String mode) {
    Job job =
        workspace.startHeldBack(workspace.puppet().with("--workers 3 --servers 2").with(mode));
    FaultSequence faults = new FaultSequence(job);
    Status first = job.awaitCheckpoint();
    faults.killAWorkerAndAContainer(first);
    faults.killTheMaster(faults.killAServer(first));
    faults.freezeAndWake("worker-1");
    Status last = faults.scale();

    for (String survivor : List.of("worker-0", "server-1")) {
      assertThat(last.task(survivor).pid()).as(survivor).isEqualTo(first.task(survivor).pid());
    }
    Summary summary = workspace.letFinish(job);
    assertThat(summary.recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactlyInAnyOrder("worker-1", "worker-2", "server-0", "master", "worker-1");
    assertThat(job.events("RESTORE")).as("only the server's death rolls back").hasSize(1);
    return summary;
  }

  private void killAWorkerAndAContainer(Status before) {
    job.kill(before.task("worker-1").pid());
    job.kill(before.task("worker-2").agentPid());
    job.awaitReplacement(before.task("worker-1"));
    Status after = job.awaitReplacement(before.task("worker-2"));
    assertThat(after.task("worker-1").container())
        .as("restarted in place")
        .isEqualTo(before.task("worker-1").container());
  }

  private Status killAServer(Status before) {
    job.kill(before.task("server-0").pid());
    Status after = job.awaitReplacement(before.task("server-0"));
    assertThat(after.task("server-0").container()).isEqualTo(before.task("server-0").container());
    return job.await(
        "a checkpoint after the rollback",
        status -> status.isWhole() && status.checkpointStep() > after.checkpointStep());
  }

  private void killTheMaster(Status before) {
    job.kill(before.masterPid());
    Status after =
        job.await("the next master", status -> status.attempt() == 2 && status.isWhole());
    assertThat(after.tasks())
        .usingRecursiveFieldByFieldElementComparatorOnFields("name", "container", "pid", "restarts")
        .isEqualTo(before.tasks());
    assertThat(after.step()).as("training went on without a master").isGreaterThan(before.step());
  }

  private void freezeAndWake(String name) {
    Status.Task frozen = job.awaitProgress().task(name);
    ProcessHandle process = job.process(frozen.pid());
    Processes.signal("STOP", process);
    job.await(
        "the frozen worker's end", status -> status.task(name).restarts() > frozen.restarts());
    // Its lanes have moved by now, and its agent is about to kill it.
    Processes.signal("CONT", process);
    Waiting.await("the woken worker's exit").until(() -> !process.isAlive());
  }

  private Status scale() {
    for (int workers : new int[] {4, 2}) {
      job.cluster().weft("scale", job.id(), "--workers", workers).expect(0);
      job.await(
          workers + " workers", status -> status.isWhole() && status.workersAtWork() == workers);
    }
    return job.awaitProgress();
  }
}
