package io.weft.am.coordinator.tasks;

import io.weft.core.control.Message;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A container that the job holds, and what has passed between the master and its agent. */
public final class Container {
  /** A server pulses at least four times as often. */
  private static final Duration LONGEST_PULSE_GAP = Duration.ofSeconds(1);

  public final String id;
  final String node;

  public final Rate rate = new Rate();
  public long residentBytes;
  long lastHeard;
  long lastPulsed;

  /** Since when its process has pulsed without a pause. */
  private long steadySince;

  /** Unlike {@link #lastPulsed}, it is not renewed by an agent's report. */
  private long pulsedAt;

  public Message.@Nullable AgentReport report;

  /** From the process that runs now. */
  public Message.@Nullable TaskHeartbeat heartbeat;

  /** The newest orders, which the agent has unless its link has dropped since. */
  public Message.@Nullable Orders orders;

  /** When this master first gave orders to the process that they name. */
  long orderedAt;

  public OptionalLong preemptionNoticed = OptionalLong.empty();

  public Container(String id, String node) {
    this.id = id;
    this.node = node;
  }

  void onPulse(Message.TaskHeartbeat newest, long now) {
    if (!isSteady(now)) {
      steadySince = now;
    }
    heartbeat = newest;
    pulsedAt = now;
    lastPulsed = now;
    rate.onCount(now, newest.rowsDone());
  }

  /** For how long a server's process has pulsed without a pause, up to now. */
  long steadyFor(long now) {
    return isSteady(now) ? now - steadySince : 0;
  }

  private boolean isSteady(long now) {
    return heartbeat != null && now - pulsedAt <= LONGEST_PULSE_GAP.toMillis();
  }

  /** The node without a port. */
  public String host() {
    return node.replaceFirst(":\\d+$", "");
  }
}
