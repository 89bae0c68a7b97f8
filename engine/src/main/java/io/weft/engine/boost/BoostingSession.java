package io.weft.engine.boost;

import io.weft.api.Batch;
import io.weft.core.net.Link;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.EpochScore;
import io.weft.engine.aggregator.AggregatorMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker's membership of one group. It knows which round is next, and reports to the aggregator.
 * The {@link BoostingLearner} calls it on the thread that boosts; only {@link #leave} is called on
 * the worker's thread.
 */
public final class BoostingSession {
  private static final Logger LOG = LoggerFactory.getLogger(BoostingSession.class);

  /**
   * Sending the booster may take one part in this many of the time. Within that limit it is sent
   * after every round.
   */
  private static final int SENDING_TIME_DIVISOR = 10;

  private final AggregatorMessage.Group group;
  private final Link aggregator;
  private final int rounds;
  private final ProgressMonitor monitor;
  private final List<Double> unsentLosses = new ArrayList<>();
  private final int patience;
  private final Iterable<Batch> validation;
  private final List<EpochScore> scores;
  private int sentScores;
  private int round;
  private long roundEndedAt;
  private long sendAfter;
  private volatile boolean left;

  BoostingSession(
      AggregatorMessage.Group group,
      Link aggregator,
      int rounds,
      int patience,
      Iterable<Batch> validation,
      ProgressMonitor monitor) {
    this.patience = patience;
    this.validation = validation;
    scores = new ArrayList<>(group.scores());
    sentScores = scores.size();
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
    return !isOver() && !left;
  }

  /** The worker's validation rows, if each round is to be {@linkplain #onJudged judged} on them. */
  public Optional<Iterable<Batch>> validation() {
    return patience > 0 ? Optional.of(validation) : Optional.empty();
  }

  /** Takes a round's loss on the validation rows of the whole group, before {@link #onRound}. */
  public void onJudged(double loss) {
    scores.add(new EpochScore(loss));
  }

  /** A round has ended. Returns whether the caller is now to {@link #send} its booster. */
  public boolean onRound(double meanLoss) {
    round++;
    unsentLosses.add(meanLoss);
    if (!left) {
      monitor.markProgress();
    }
    roundEndedAt = monitor.nowNanos();
    return group.rank() == 0 && (roundEndedAt >= sendAfter || isOver());
  }

  public void send(byte[] booster) {
    new AggregatorMessage.Boosted(
            group.id(), unsentLosses, scores.subList(sentScores, scores.size()))
        .sendOn(aggregator, booster);
    sentScores = scores.size();
    unsentLosses.clear();
    sendAfter = roundEndedAt + SENDING_TIME_DIVISOR * (monitor.nowNanos() - roundEndedAt);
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

  private boolean isOver() {
    return round >= rounds || EpochScore.haveStalled(scores, patience);
  }

  boolean isLeft() {
    return left;
  }

  /**
   * Makes the boosting end after its current round. From now on its rounds do not count as the
   * worker's progress.
   */
  void leave() {
    left = true;
  }
}
