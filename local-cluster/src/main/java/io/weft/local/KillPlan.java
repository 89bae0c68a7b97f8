package io.weft.local;

import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.JobStatus.TaskStatus;
import java.util.Optional;

/**
 * Decides from a job's statuses when the demo kills what: a worker once there is a checkpoint, and
 * a server once that worker is back and training has moved on. One thread.
 */
final class KillPlan {
  static final String WORKER = "worker-1";
  static final String SERVER = "server-0";

  private Stage stage = new AwaitingCheckpoint();

  record Victim(String task, long pid) {}

  private sealed interface Stage {}

  private record AwaitingCheckpoint() implements Stage {}

  private record AwaitingWorker(long killedPid) implements Stage {}

  private record AwaitingProgress(long step) implements Stage {}

  private record Done() implements Stage {}

  /** Names the same task again until {@link #onKilled} is called. */
  Optional<Victim> onStatus(JobStatus status) {
    if (status.state() != JobState.RUNNING) {
      return Optional.empty();
    }
    if (stage instanceof AwaitingCheckpoint && status.checkpoint() != null) {
      return running(status, WORKER);
    }
    if (stage instanceof AwaitingProgress waiting && status.step() > waiting.step()) {
      return running(status, SERVER);
    }
    if (stage instanceof AwaitingWorker waiting
        && running(status, WORKER).filter(now -> now.pid() != waiting.killedPid()).isPresent()) {
      stage = new AwaitingProgress(status.step());
    }
    return Optional.empty();
  }

  void onKilled(Victim victim) {
    stage = victim.task().equals(WORKER) ? new AwaitingWorker(victim.pid()) : new Done();
  }

  /** Why a kill is still to come; empty once both are done. */
  Optional<String> shortfall() {
    if (stage instanceof Done) {
      return Optional.empty();
    }
    return Optional.of(
        stage instanceof AwaitingCheckpoint
            ? "Nothing was killed: the job ended before it was seen with a checkpoint."
            : "No server was killed: the job ended before it was seen to go on with a new "
                + WORKER
                + ".");
  }

  private static Optional<Victim> running(JobStatus status, String name) {
    return status.tasks().stream()
        .filter(task -> task.name().equals(name) && task.state() == JobState.RUNNING)
        .findAny()
        .map(TaskStatus::pid)
        .map(pid -> new Victim(name, pid));
  }
}
