package io.weft.engine.worker;

import io.weft.core.control.Assignment;
import io.weft.core.task.ProgressMonitor;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Work that needs links to the servers for as long as its orders stand. Whenever the links are lost
 * it dials again after a pause. That is always safe, because a worker starts by claiming its lanes.
 * It never gives up: the master does, if the worker counts as busy for too long. For the worker's
 * thread.
 *
 * <pre>
 * DIALLING           -> ANSWERED  the servers have answered
 * DIALLING, ANSWERED -> LOST      a link has closed, or a server has refused
 * LOST               -> DIALLING  the pause is over
 * </pre>
 */
public abstract class RedialingActivity implements Activity {
  private static final Logger LOG = LoggerFactory.getLogger(RedialingActivity.class);

  private static final Duration PAUSE = Duration.ofMillis(200);

  private enum State {
    DIALLING,
    ANSWERED,
    LOST
  }

  protected final ProgressMonitor monitor;
  protected final Assignment.Servers servers;
  protected final long term;
  private State state = State.DIALLING;
  private long lostAt;
  private int failedTries;

  protected RedialingActivity(ProgressMonitor monitor, Assignment.Servers servers, long term) {
    this.monitor = monitor;
    this.servers = servers;
    this.term = term;
  }

  /** Starts to connect, with new links. */
  protected abstract void dial();

  public final Activity open() {
    LOG.info(
        "Dialling the servers of generation {} at {}.", servers.generation(), servers.addresses());
    dial();
    return this;
  }

  @Override
  public void onTick() {
    if (state == State.LOST && monitor.nowMillis() - lostAt >= PAUSE.toMillis()) {
      state = State.DIALLING;
      dial();
    }
  }

  protected final boolean isAnswered() {
    return state == State.ANSWERED;
  }

  protected final void onAnswered() {
    if (state != State.ANSWERED) {
      LOG.info("The servers have answered, at try {}.", failedTries + 1);
      state = State.ANSWERED;
      failedTries = 0;
    }
  }

  protected final void onLost(String why) {
    if (failedTries++ == 0) {
      LOG.info("Lost the servers: {}. Dialling until they answer, or new orders come.", why);
    }
    state = State.LOST;
    lostAt = monitor.nowMillis();
  }
}
