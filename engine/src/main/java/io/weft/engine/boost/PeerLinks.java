package io.weft.engine.boost;

import com.google.common.collect.ImmutableSet;
import io.netty.buffer.ByteBuf;
import io.weft.core.net.Address;
import io.weft.core.net.Dialer;
import io.weft.core.net.Link;
import io.weft.core.task.ProgressMonitor;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps a link to each other worker of a group. XGBoost's own connections cannot be monitored, so
 * these links between the same nodes stand in for them. They carry only the pings of the worker's
 * {@link io.weft.engine.worker.LinkMonitor}, which reports a peer that does not answer. On the
 * worker's thread.
 */
final class PeerLinks implements Link.Listener {
  /** Less than the time after which the monitor forgets a peer that is not dialled. */
  private static final Duration REDIAL_EVERY = Duration.ofMillis(500);

  private final Dialer dialer;
  private final ProgressMonitor monitor;
  private final Map<Address, Link> links = new HashMap<>();
  private Set<Address> wanted = Set.of();
  private long dialledAt;

  PeerLinks(Dialer dialer, ProgressMonitor monitor) {
    this.dialer = dialer;
    this.monitor = monitor;
  }

  /**
   * Keeps links to exactly these workers. A link to a worker that was also in the last group stays
   * open, so the time for which it has been silent keeps counting.
   */
  void connectTo(List<Address> members) {
    wanted =
        members.stream()
            .filter(member -> !member.equals(monitor.address()))
            .collect(ImmutableSet.toImmutableSet());
    for (Address peer : List.copyOf(links.keySet())) {
      if (!wanted.contains(peer)) {
        links.remove(peer).close();
      }
    }
    dialMissing();
  }

  void onTick() {
    if (monitor.nowMillis() - dialledAt >= REDIAL_EVERY.toMillis()) {
      dialMissing();
    }
  }

  @Override
  public void onFrame(Link from, ByteBuf frame) {}

  @Override
  public void onClose(Link closed) {
    links.values().remove(closed);
  }

  private void dialMissing() {
    dialledAt = monitor.nowMillis();
    for (Address peer : wanted) {
      if (!links.containsKey(peer)) {
        links.put(peer, dialer.dial(peer, this));
      }
    }
  }
}
