package io.weft.container;

import io.netty.buffer.ByteBuf;
import io.weft.core.HumanReadable;
import io.weft.core.control.HeartbeatInterval;
import io.weft.core.control.Message;
import io.weft.core.job.MasterAddress;
import io.weft.core.net.Dialer;
import io.weft.core.net.Link;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * An agent's link to whichever master is the newest. It never goes back to an earlier attempt, so a
 * frozen master that wakes has no one to give orders to. On the agent's thread.
 */
final class MasterLink implements Link.Listener, MasterFinder.Listener {
  private static final Duration REDIAL_PAUSE = Duration.ofMillis(500);

  /** How long a master may be silent before the agent looks for its successor. */
  private static final Duration DOUBT = Duration.ofSeconds(3);

  /** How long before a link that is open but silent is dialled afresh. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** The rest of the agent. */
  interface Listener {
    void onConnected();

    void onMessage(Message message);

    /** The container has no more use. */
    void onAbandoned(String reason);
  }

  private final Dialer dialer;
  private final MasterFinder finder;
  private final Listener listener;
  private final Duration orphanTimeout;
  private final Duration heartbeatEvery;

  private MasterAddress address;
  private @Nullable Link link;
  private boolean open;
  private long lastHeard = System.nanoTime();
  private long lastSent = lastHeard;
  private long lastDialled = lastHeard - REDIAL_PAUSE.toNanos();

  MasterLink(
      Dialer dialer,
      Settings settings,
      MasterFinder finder,
      MasterAddress first,
      Listener listener) {
    this.dialer = dialer;
    this.finder = finder;
    this.address = first;
    this.listener = listener;
    this.orphanTimeout = settings.get(Options.ORPHAN_TIMEOUT);
    this.heartbeatEvery = HeartbeatInterval.period(settings);
  }

  /**
   * Returns false while there is no master; the next one is told the whole state when it connects.
   */
  boolean send(Message message) {
    if (link == null || !open) {
      return false;
    }
    lastSent = System.nanoTime();
    message.sendOn(link);
    return true;
  }

  void onTick() {
    if (hasPassed(orphanTimeout, lastHeard)) {
      listener.onAbandoned(
          "no ApplicationMaster was heard for " + HumanReadable.time(orphanTimeout));
      return;
    }
    if (hasPassed(heartbeatEvery.multipliedBy(2), lastSent)) {
      send(new Message.Heartbeat());
    }
    if (hasPassed(DOUBT, lastHeard)) {
      lookForMaster();
    }
    boolean silent = hasPassed(PATIENCE, lastHeard) && hasPassed(PATIENCE, lastDialled);
    if (silent || (link == null && hasPassed(REDIAL_PAUSE, lastDialled))) {
      dial();
    }
  }

  @Override
  public void onFound(MasterAddress found) {
    if (found.attempt() > address.attempt()) {
      address = found;
      dial();
    }
  }

  @Override
  public void onJobGone() {
    listener.onAbandoned("the job has ended");
  }

  @Override
  public void onOpen(Link opened) {
    if (opened == link) {
      open = true;
      listener.onConnected();
    }
  }

  @Override
  public void onFrame(Link from, ByteBuf frame) {
    if (from != link) {
      return;
    }
    lastHeard = System.nanoTime();
    Message message = Message.read(frame);
    if (message instanceof Message.Dismissal) {
      listener.onAbandoned("the master has no more use for this container");
    } else {
      listener.onMessage(message);
    }
  }

  @Override
  public void onClose(Link closed) {
    if (closed == link) {
      link = null;
      open = false;
      lookForMaster();
    }
  }

  private void lookForMaster() {
    finder.look(Duration.ofNanos(System.nanoTime() - lastHeard), this);
  }

  private void dial() {
    Link old = link;
    lastDialled = System.nanoTime();
    open = false;
    link = dialer.dial(address.address(), this);
    if (old != null) {
      old.close();
    }
  }

  private static boolean hasPassed(Duration time, long sinceNanos) {
    return System.nanoTime() - sinceNanos >= time.toNanos();
  }
}
