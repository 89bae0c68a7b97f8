package io.weft.am.coordinator;

import io.weft.core.control.Message;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A container that the job holds, and what has passed between the master and its agent. */
final class Container {
  final String id;
  final String node;

  final Rate rate = new Rate();
  long residentBytes;
  long lastHeard;
  long lastPulsed;
  Message.@Nullable AgentReport report;

  /** From the process that runs now. */
  Message.@Nullable Pulse pulse;

  /** The newest orders, which the agent has unless its link has dropped since. */
  Message.@Nullable Orders orders;

  /** When this master first gave orders to the process that they name. */
  long orderedAt;

  OptionalLong preemptionNoticed = OptionalLong.empty();

  Container(String id, String node) {
    this.id = id;
    this.node = node;
  }

  /** The node without a port. */
  String host() {
    return node.replaceFirst(":\\d+$", "");
  }
}
