package io.weft.container.agent;

import io.weft.container.agent.AgentHost.Connection;
import io.weft.core.HumanReadable;
import io.weft.core.control.HeartbeatInterval;
import io.weft.core.control.Message;
import io.weft.core.job.MasterAddress;
import io.weft.core.job.PollInterval;
import io.weft.core.settings.Options;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An agent's link to whichever master is the newest. While that master is silent or gone, the link
 * both dials it again and searches the staging folder for a successor. It never goes back to an
 * earlier attempt, so a frozen master that wakes has no one to give orders to. It ends the
 * container when the master dismisses it, when the job has ended, and when no master has been heard
 * for {@code --orphan-timeout}. On the agent's thread.
 *
 * <pre>
 * Closed         -> Dialling  half a second after the last try
 * Dialling       -> Open      the master has proved that it knows the job's secret
 * Dialling, Open -> Closed    the connection failed or ended
 * any            -> Dialling  a newer master was found, or this one has been silent for 10 s
 * </pre>
 */
public final class MasterLink {
  private static final Logger LOG = LoggerFactory.getLogger(MasterLink.class);
  private static final Duration REDIAL_PAUSE = Duration.ofMillis(500);
  private static final Duration SILENCE_BEFORE_SEARCH = Duration.ofSeconds(3);
  private static final Duration SILENCE_BEFORE_REDIAL = Duration.ofSeconds(10);

  /** Every agent of a job asks the NameNode, for as long as YARN takes to replace the master. */
  private static final PollInterval SEARCH_PAUSE =
      new PollInterval(Duration.ofMillis(500), Duration.ofSeconds(5));

  private sealed interface State {
    default boolean uses(Connection connection) {
      return this instanceof Dialling dialling
          ? dialling.connection().equals(connection)
          : this instanceof Open open && open.connection().equals(connection);
    }
  }

  private record Closed() implements State {}

  private record Dialling(Connection connection) implements State {}

  private record Open(Connection connection) implements State {}

  private final AgentHost host;
  private final Agent agent;
  private final Duration orphanTimeout;
  private final Duration heartbeatEvery;
  private MasterAddress master;
  private State state = new Closed();
  private boolean searching;

  /** The container may stay for a moment after that, and must not look for a master meanwhile. */
  private boolean leaving;

  private int searchesSinceHeard;
  private long linksOpened;
  private long lastHeard;
  private long lastSent;
  private long lastDialled;

  MasterLink(AgentHost host, Agent agent) {
    this.host = host;
    this.agent = agent;
    master = host.identity().firstMaster();
    orphanTimeout = host.settings().get(Options.ORPHAN_TIMEOUT);
    heartbeatEvery = HeartbeatInterval.period(host.settings()).multipliedBy(2);
    lastHeard = host.now();
    lastSent = lastHeard;
    lastDialled = lastHeard - REDIAL_PAUSE.toMillis();
  }

  /** Returns false, having dropped the message, while there is no master. */
  boolean send(Message message) {
    if (state instanceof Open open) {
      lastSent = host.now();
      open.connection().send(message);
    }
    return state instanceof Open;
  }

  /** Rises with each connection. What was sent on an earlier one may be lost. */
  long linksOpened() {
    return linksOpened;
  }

  void onTick() {
    if (leaving) {
      return;
    }
    if (host.hasPassed(orphanTimeout, lastHeard)) {
      exit("no ApplicationMaster was heard for " + HumanReadable.time(orphanTimeout));
      return;
    }
    if (host.hasPassed(heartbeatEvery, lastSent)) {
      send(new Message.Heartbeat());
    }
    if (host.hasPassed(SILENCE_BEFORE_SEARCH, lastHeard)) {
      search();
    }
    if (state instanceof Closed
        ? host.hasPassed(REDIAL_PAUSE, lastDialled)
        : host.hasPassed(SILENCE_BEFORE_REDIAL, Math.max(lastHeard, lastDialled))) {
      dial();
    }
  }

  public void onOpen(Connection opened) {
    if (state.uses(opened)) {
      LOG.info("Connected to master {} at {}.", master.attempt(), master.address());
      state = new Open(opened);
      linksOpened++;
      agent.report();
    }
  }

  public void onMessage(Connection from, Message message) {
    if (!state.uses(from) || leaving) {
      return;
    }
    if (searchesSinceHeard > 0) {
      LOG.info("Master {} answers, after {} without one.", master.attempt(), silence());
    }
    searchesSinceHeard = 0;
    lastHeard = host.now();
    if (message instanceof Message.Dismissal) {
      exit("the master has no more use for this container");
    } else {
      agent.onMasterMessage(message);
    }
  }

  public void onClose(Connection closed) {
    if (state.uses(closed) && !leaving) {
      if (state instanceof Open) {
        LOG.warn("Lost the connection to master {}.", master.attempt());
      }
      state = new Closed();
      search();
    }
  }

  /** A search has ended. It is empty if no address could be read. */
  public void onSearched(Optional<MasterAddress> newest) {
    searching = false;
    if (newest.isPresent() && newest.get().attempt() > master.attempt()) {
      master = newest.get();
      LOG.info("Found master {} at {}.", master.attempt(), master.address());
      dial();
    }
  }

  /** A search has found the job's staging folder removed. */
  public void onJobGone() {
    exit("the job has ended");
  }

  private void search() {
    if (searching) {
      return;
    }
    if (searchesSinceHeard++ == 0) {
      LOG.info(
          "Looking for a newer master. Master {} at {} was last heard {} ago.",
          master.attempt(),
          master.address(),
          silence());
    }
    searching = true;
    host.findMaster(SEARCH_PAUSE.after(Duration.ofMillis(host.now() - lastHeard)), this);
  }

  private void dial() {
    State old = state;
    lastDialled = host.now();
    state = new Dialling(host.dial(master.address(), this));
    if (old instanceof Dialling dialling) {
      dialling.connection().close();
    } else if (old instanceof Open open) {
      LOG.warn("Giving up a connection that has been silent for {}.", silence());
      open.connection().close();
    }
  }

  private String silence() {
    return HumanReadable.time(Duration.ofMillis(host.now() - lastHeard));
  }

  private void exit(String reason) {
    leaving = true;
    LOG.info("Exiting: {}.", reason);
    host.exit();
  }
}
