package io.weft.engine.boost;

import io.weft.core.net.Link;
import io.weft.core.task.ProgressMonitor;
import io.weft.engine.aggregator.AggregatorMessage;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker's time in one group: which round is next, and what the aggregator is told. The {@link
 * BoostingLearner} calls it on the thread that boosts; only {@link #leave} is for the worker's.
 */
public final class BoostingSession {
  private static final Logger LOG = LoggerFactory.getLogger(BoostingSession.class);

  /**
   * The booster is sent after each round unless that would take more than this part of the time.
   */
  private static final int SENDING_SHARE = 10;

  private final AggregatorMessage.Group group;
  private final Link aggregator;
  private final int rounds;
  private final ProgressMonitor monitor;
  private final List<Double> unsentLosses = new ArrayList<>();
  private int round;
  private long roundEndedAt;
  private long sendAfter;
  private volatile boolean left;

  BoostingSession(
      AggregatorMessage.Group group, Link aggregator, int rounds, ProgressMonitor monitor) {
    this.group = group;
    this.aggregator = aggregator;
    this.rounds = rounds;
    this.monitor = monitor;
    round = group.round();
    sendAfter = monitor.nowNanos();
  }

  public AggregatorMessage.Group group() {
    return group;
  }

  /** The round to boost next, from 0. */
  public int round() {
    return round;
  }

  public boolean wantsRound() {
    return round < rounds && !left;
  }

  /** A round has ended. Returns whether the caller is now to {@link #send} its booster. */
  public boolean onRound(double meanLoss) {
    round++;
    unsentLosses.add(meanLoss);
    if (!left) {
      monitor.markProgress();
    }
    roundEndedAt = monitor.nowNanos();
    return group.rank() == 0 && (roundEndedAt >= sendAfter || round == rounds);
  }

  public void send(byte[] booster) {
    new AggregatorMessage.Boosted(group.id(), unsentLosses).sendOn(aggregator, booster);
    unsentLosses.clear();
    sendAfter = roundEndedAt + SENDING_SHARE * (monitor.nowNanos() - roundEndedAt);
  }

  /** The links between the group's workers have failed. */
  public void onBroken(String why) {
    LOG.info("Group {} broke in round {}: {}", group.id(), round + 1, why);
    new AggregatorMessage.Broken(group.id(), why).sendOn(aggregator, new byte[0]);
  }

  /** The last call, however the boosting ended. */
  public void onEnded() {
    if (!left) {
      monitor.markIdle();
    }
  }

  boolean isLeft() {
    return left;
  }

  /** The boosting ends after its round, and no longer counts as the worker's progress. */
  void leave() {
    left = true;
  }
}
