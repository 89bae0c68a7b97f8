package io.weft.engine.worker;

import io.netty.buffer.ByteBuf;
import io.weft.core.HumanReadable;
import io.weft.core.control.SilentLink;
import io.weft.core.net.Address;
import io.weft.core.net.Dialer;
import io.weft.core.net.Link;
import io.weft.core.net.Pings;
import io.weft.core.task.ProgressMonitor;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a worker's links to its servers and peers, and finds out when one of them is silent. It is
 * called on the dialer's thread.
 *
 * <p>A link that is quiet is sent a ping, so a server that waits for a sync step is never taken for
 * silent. A ping can be held up behind a large frame, so bytes that move count as an answer. If no
 * answer comes, a second connection, the <em>probe</em>, is tried. If probes open and the link
 * stays silent, the link is closed, and its owner dials again. If they do not open, the worker's
 * heartbeats say so. Only the master can tell whether that server is paused, dead or behind a
 * firewall.
 */
public final class LinkMonitor implements Dialer {
  private static final Logger LOG = LoggerFactory.getLogger(LinkMonitor.class);

  /**
   * Of a longer gap between two ticks only this much counts as silence, because the worker was
   * computing and not listening.
   */
  private static final Duration LONGEST_TICK = Duration.ofMillis(500);

  private static final Duration PING_AFTER = Duration.ofSeconds(1);
  private static final Duration PROBE_EVERY = Duration.ofSeconds(2);
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration UNREACHABLE_AFTER = Duration.ofSeconds(4);
  private static final Duration REPORT_LINK_AFTER = Duration.ofSeconds(10);
  private static final Duration FIRST_LINK_TIMEOUT = Duration.ofSeconds(14);

  /** A server that has not been dialled again for this long is no longer wanted. */
  private static final Duration FORGET_AFTER = Duration.ofSeconds(2);

  private final Dialer dialer;
  private final ProgressMonitor monitor;

  private final Map<Address, Peer> peers = new LinkedHashMap<>();
  private long lastTick;

  /**
   * How long a link may stay silent while probes open, before it is closed. It doubles each time it
   * runs out, in case the silence is only a large frame whose progress cannot be seen. All links
   * share it, since their owner dials them all again when one closes.
   */
  private Duration linkTimeout = FIRST_LINK_TIMEOUT;

  /**
   * The milliseconds for which the worker has been listening, which leaves out long computations.
   * The times of peers and links are on this clock.
   */
  private long now;

  public LinkMonitor(Dialer dialer, ProgressMonitor monitor) {
    this.dialer = dialer;
    this.monitor = monitor;

    lastTick = monitor.nowMillis();
  }

  /** Of several links to one server, the newest is watched. */
  @Override
  public Link dial(Address address, Link.Listener listener) {
    Peer peer = peers.computeIfAbsent(address, Peer::new);
    WatchedLink watched = new WatchedLink(peer, listener);
    peer.current = watched;
    // Noted now, because a link that is refused may close before the next tick sees it.
    peer.wantedAt = now;
    return watched.link;
  }

  /** To be called several times a second. */
  public void onTick() {
    long time = monitor.nowMillis();
    now += Math.min(time - lastTick, LONGEST_TICK.toMillis());
    lastTick = time;
    List.copyOf(peers.values()).forEach(Peer::onTick);
    monitor.setSilentLinks(
        peers.values().stream().flatMap(peer -> peer.silence().stream()).toList());
  }

  private boolean hasPassed(Duration time, long since) {
    return now - since >= time.toMillis();
  }

  /**
   * What is known of one server or other worker, over all successive links to it. It is also the
   * listener of the probes sent there.
   */
  private final class Peer implements Link.Listener {
    private final Address address;
    private @Nullable WatchedLink current;
    private @Nullable Link probe;
    private long heardAt = now;
    private long probedAt = now;
    private long wantedAt = now;
    private boolean unreachable;

    Peer(Address address) {
      this.address = address;
    }

    void onTick() {
      if (current != null) {
        wantedAt = now;
        current.maybePing();
      } else if (hasPassed(FORGET_AFTER, wantedAt)) {
        closeProbe();
        peers.remove(address);
        return;
      }
      if (hasPassed(PROBE_EVERY, heardAt)
          && hasPassed(probe == null ? PROBE_EVERY : PROBE_TIMEOUT, probedAt)) {
        closeProbe();
        probedAt = now;
        probe = dialer.dial(address, this);
      }
      if (!unreachable && hasPassed(UNREACHABLE_AFTER, heardAt)) {
        unreachable = true;
        LOG.warn(
            "This worker has had no answer from the task at {} for {}, and no new"
                + " connection opens. That task is paused or dead, or the link is blocked.",
            address,
            HumanReadable.time(UNREACHABLE_AFTER));
      }
    }

    Optional<SilentLink> silence() {
      if (unreachable) {
        return Optional.of(new SilentLink(address, now - heardAt, false));
      }
      return current != null && current.unanswered.compareTo(REPORT_LINK_AFTER) >= 0
          ? Optional.of(new SilentLink(address, current.unanswered.toMillis(), true))
          : Optional.empty();
    }

    void onHeard() {
      if (unreachable) {
        LOG.info("This worker reaches the task at {} again.", address);
      }
      unreachable = false;
      heardAt = now;
    }

    @Override
    public void onOpen(Link opened) {
      if (opened.equals(probe)) {
        closeProbe();
        onHeard();
        if (current != null) {
          current.onProbeOpened();
        }
      }
    }

    @Override
    public void onFrame(Link from, ByteBuf frame) {}

    @Override
    public void onClose(Link closed) {
      if (closed.equals(probe)) {
        probe = null;
      }
    }

    private void closeProbe() {
      if (probe != null) {
        probe.close();
        probe = null;
      }
    }
  }

  /** Stands between a link and its owner, who sees no pings. */
  private final class WatchedLink implements Link.Listener {
    private final Peer peer;
    private final Link.Listener owner;
    private final Link link;
    private boolean mayPing;
    private long heardAt;

    /** How long this link has stayed silent while probes to the same peer opened. */
    private Duration unanswered = Duration.ZERO;

    WatchedLink(Peer peer, Link.Listener owner) {
      this.peer = peer;
      this.owner = owner;
      link = dialer.dial(peer.address, this);
    }

    void maybePing() {
      if (mayPing && hasPassed(PING_AFTER, heardAt)) {
        mayPing = false;
        Pings.send(link);
      }
    }

    void onProbeOpened() {
      unanswered = unanswered.plus(PROBE_EVERY);
      if (unanswered.compareTo(linkTimeout) >= 0) {
        LOG.warn(
            "The link from this worker to the task at {} has been silent for {}, though"
                + " new connections open. Dialling again.",
            peer.address,
            HumanReadable.time(unanswered));
        linkTimeout = linkTimeout.multipliedBy(2);
        link.close();
      }
    }

    @Override
    public void onOpen(Link opened) {
      onHeard();
      owner.onOpen(opened);
    }

    @Override
    public void onFrame(Link from, ByteBuf frame) {
      onHeard();
      if (!Pings.isPing(frame)) {
        owner.onFrame(from, frame);
      }
    }

    @Override
    public void onProgress(Link moving) {
      unanswered = Duration.ZERO;
      peer.onHeard();
    }

    @Override
    public void onClose(Link closed) {
      if (equals(peer.current)) {
        peer.current = null;
      }
      owner.onClose(closed);
    }

    private void onHeard() {
      mayPing = true;
      heardAt = now;
      onProgress(link);
    }
  }
}
