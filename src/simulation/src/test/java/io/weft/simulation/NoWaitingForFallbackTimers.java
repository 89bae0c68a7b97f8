package io.weft.simulation;

import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;

/**
 * While every task that the master counts on is in good health, some task is at work. A task that
 * is given up as stuck would hide a deadlock from {@link NeverAHang}.
 */
final class NoWaitingForFallbackTimers implements Invariant {
  private static final long LONGEST_IDLENESS = 9000;

  /** The pause before the last try at a checkpoint or an export that keeps failing. */
  private static final long LONGEST_BACK_OFF = 16_000;

  private final World world;
  private long idleSince;
  private String activity = "";

  NoWaitingForFallbackTimers(World world) {
    this.world = world;
  }

  @Override
  public void onSecond() {
    idleSince = Math.max(idleSince, Math.max(world.lastWorked, world.troubles.calmAt()));
    if (world.now() - idleSince < 1000) {
      return;
    }
    JobStatus status = world.status();
    if (status == null || status.state() != JobState.RUNNING || !isSound(status)) {
      idleSince = world.now();
      return;
    }
    if (!status.activity().equals(activity)) {
      activity = status.activity();
      idleSince = world.now() - 1000;
    }
    boolean saving =
        status.activity().startsWith("saving") || status.activity().startsWith("writing");
    long allowed = LONGEST_IDLENESS + (saving && world.hdfs.failures() > 0 ? LONGEST_BACK_OFF : 0);
    require(
        world.now() - idleSince <= allowed, "nothing has moved since %s ms: %s", idleSince, status);
  }

  private boolean isSound(JobStatus status) {
    return status.tasks().stream()
        .filter(task -> task.state() == JobState.RUNNING)
        .allMatch(this::isSound);
  }

  private boolean isSound(JobStatus.TaskStatus task) {
    Lease lease = world.application().leases.get(task.container());
    TaskProgram process = lease == null ? null : lease.agent.process();
    return process != null
        && process.canRun()
        && (process instanceof ServerProgram
            ? !isAtLongFile(process)
            : process.sockets.stream().noneMatch(Socket::isSevered));
  }

  /** An ordinary checkpoint does not count as work, because those go on during a deadlock too. */
  private boolean isAtLongFile(TaskProgram server) {
    return server.work.isBusy() && world.plan.chunkTime > 0;
  }
}
