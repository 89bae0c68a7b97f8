package io.weft.am.coordinator.tasks;

import io.weft.core.control.Message;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A container that the job holds, and what has passed between the master and its agent. */
public final class Container {
  /** How fast a count has risen, over the last whole window of a few seconds. */
  public static final class Rate {
    private static final Duration WINDOW = Duration.ofSeconds(2);

    private long since;
    private long countThen = Long.MAX_VALUE;
    private long perSecond;

    /**
     * Takes the count's present value. The rate starts again from 0 if the count has fallen, as it
     * does after a restart or a rollback.
     */
    void onCount(long now, long count) {
      if (count < countThen || now - since >= WINDOW.toMillis()) {
        perSecond = count < countThen ? 0 : (count - countThen) * 1000 / (now - since);
        since = now;
        countThen = count;
      }
    }

    public long perSecond() {
      return perSecond;
    }
  }

  /** When YARN first announced a preemption, and how long it waits after that. */
  public record Preemption(long noticedAt, Duration notice) {}

  /**
   * A longer gap between heartbeats means that the process was paused. A healthy server's gaps are
   * at most a quarter of this.
   */
  private static final Duration LONGEST_HEARTBEAT_GAP = Duration.ofSeconds(1);

  public final String id;

  /** The name by which YARN blacklists its node. */
  final String node;

  public final Rate rowRate = new Rate();
  public long residentBytes;
  public Message.@Nullable AgentReport report;

  /** The newest heartbeat of the process that runs now. */
  public Message.@Nullable TaskHeartbeat heartbeat;

  /** The newest orders, which the agent has unless its link has dropped since. */
  Message.@Nullable Orders orders;

  /** When this master first sent orders for the incarnation that {@link #orders} names. */
  long orderedAt;

  long agentHeardAt;

  /**
   * When the task's process was last heard from. A heartbeat, a report of its state and a new link
   * from its agent all count.
   */
  long processHeardAt;

  /** Null until YARN says that it will take the container back. */
  @Nullable Preemption preemption;

  /** Since when a process in it has been seen to be stopped, as by SIGSTOP. */
  @Nullable Long frozenSince;

  /** By the wall clock, so that time in which the master was frozen counts as a gap. */
  private long heartbeatAt;

  /** Since when the process has sent heartbeats without a gap. */
  private long steadySince;

  Container(String id, String node) {
    this.id = id;
    this.node = node;
  }

  /** The node without a port. */
  public String host() {
    return node.replaceFirst(":\\d+$", "");
  }

  void onHeartbeat(Message.TaskHeartbeat newest, long now, long wall) {
    steadySince = now - steadyFor(now, wall);
    heartbeat = newest;
    heartbeatAt = wall;
    processHeardAt = now;
    rowRate.onCount(now, newest.rowsDone());
  }

  /** For how long the process has sent heartbeats without a gap, up to now. */
  long steadyFor(long now, long wall) {
    boolean steady = heartbeat != null && wall - heartbeatAt <= LONGEST_HEARTBEAT_GAP.toMillis();
    return steady ? now - steadySince : 0;
  }
}
