package io.weft.simulation.invariant;

import io.weft.core.control.Role;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedSocket;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.YarnContainer;

/**
 * While every task that the master counts on is in good health, some task is at work. A task that
 * is given up as stuck would hide a deadlock from {@link NeverAHang}.
 */
public final class NoWaitingForFallbackTimers implements Invariant {
  private static final long LONGEST_IDLENESS = 9000;

  /** The pause before the last try at a checkpoint or an export that keeps failing. */
  private static final long LONGEST_BACK_OFF = 16_000;

  private final SimulatedCluster cluster;
  private long idleSince;
  private String activity = "";

  public NoWaitingForFallbackTimers(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void onSecond() {
    idleSince = Math.max(idleSince, Math.max(cluster.lastWorked, cluster.faultLog.calmAt()));
    if (cluster.now() - idleSince < 1000) {
      return;
    }
    JobStatus status = cluster.status();
    if (status == null || status.state() != JobState.RUNNING || !isSound(status)) {
      idleSince = cluster.now();
      return;
    }
    if (!status.activity().equals(activity)) {
      activity = status.activity();
      idleSince = cluster.now() - 1000;
    }
    boolean saving =
        status.activity().startsWith("saving") || status.activity().startsWith("writing");
    long allowed =
        LONGEST_IDLENESS + (saving && cluster.hdfs.failures() > 0 ? LONGEST_BACK_OFF : 0);
    require(
        cluster.now() - idleSince <= allowed,
        "nothing has moved since %s ms: %s",
        idleSince,
        status);
  }

  private boolean isSound(JobStatus status) {
    return status.tasks().stream()
        .filter(task -> task.state() == JobState.RUNNING)
        .allMatch(this::isSound);
  }

  private boolean isSound(JobStatus.TaskStatus task) {
    YarnContainer container = cluster.application().containers.get(task.container());
    SimulatedTask process = container == null ? null : container.agent.process();
    return process != null
        && process.canRun()
        && (container.role == Role.SERVER
            ? !isAtLongFile(process)
            : process.sockets.stream().noneMatch(SimulatedSocket::isSevered));
  }

  /** An ordinary checkpoint does not count as work, because those go on during a deadlock too. */
  private boolean isAtLongFile(SimulatedTask server) {
    return server.work.isBusy() && cluster.config.chunkTime > 0;
  }
}
