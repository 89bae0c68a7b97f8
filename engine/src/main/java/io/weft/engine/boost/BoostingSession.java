package io.weft.engine.boost;

import com.google.common.primitives.Doubles;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.core.FatalException;
import io.weft.core.net.Link;
import io.weft.core.net.NoFreePortException;
import io.weft.core.net.Ports;
import io.weft.core.task.ProgressMonitor;
import io.weft.engine.aggregator.AggregatorMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import ml.dmlc.xgboost4j.java.Booster;
import ml.dmlc.xgboost4j.java.Communicator;
import ml.dmlc.xgboost4j.java.DMatrix;
import ml.dmlc.xgboost4j.java.XGBoost;
import ml.dmlc.xgboost4j.java.XGBoostError;
import org.slf4j.LoggerFactory;

/**
 * A worker's time in one group, on a thread of its own. XGBoost keeps its links to the other
 * workers with the thread, so a broken group is left by leaving the thread, and the process lives
 * on.
 */
final class BoostingSession {
  /** How long the next stint waits for this one to give its memory back. */
  private static final Duration LEAVING_WAIT = Duration.ofMillis(500);

  /**
   * The booster is sent after each round unless that would take more than this part of the time.
   */
  private static final int SENDING_SHARE = 10;

  /**
   * What stays the same from group to group.
   *
   * @param featureTypes XGBoost's letter for each column; empty for LibSVM
   */
  record Config(
      Map<String, Object> params,
      List<String> featureTypes,
      Ports ports,
      int rounds,
      Duration timeout,
      ProgressMonitor monitor) {}

  private final Config config;
  private final AggregatorMessage.Group group;
  private final Link hub;
  private final DMatrix matrix;
  private final Thread thread;
  private volatile boolean left;

  /** Takes the matrix over. {@code start} is the booster, or empty before the first round. */
  BoostingSession(
      Config config, AggregatorMessage.Group group, Link hub, DMatrix matrix, byte[] start) {
    this.config = config;
    this.group = group;
    this.hub = hub;
    this.matrix = matrix;
    thread = new Thread(() -> run(start), "boosting-" + group.id());
    thread.setDaemon(true);
    thread.start();
  }

  /** The thread ends after its round, or when the links to its peers fail. */
  void leave() {
    if (!left) {
      left = true;
      Uninterruptibles.joinUninterruptibly(thread, LEAVING_WAIT);
    }
  }

  private void run(byte[] start) {
    try {
      // The tracker orders workers by their ids as text.
      Communicator.init(
          Map.of(
              "dmlc_tracker_uri",
              group.tracker().host(),
              "dmlc_tracker_port",
              group.tracker().port(),
              // If another process takes it first the group breaks, and the next has other ports.
              "dmlc_worker_port",
              config.ports().choose(),
              "dmlc_task_id",
              String.format(Locale.ROOT, "%06d", group.rank()),
              "dmlc_timeout",
              Math.max(1, config.timeout().toSeconds()),
              "dmlc_retry",
              1));
      if (!config.featureTypes().isEmpty()) {
        matrix.setFeatureTypes(config.featureTypes().toArray(String[]::new));
      }
      Booster booster =
          start.length == 0
              ? XGBoost.train(matrix, config.params(), 0, Map.of(), null, null)
              : XGBoost.loadModel(start);
      try {
        booster.setParams(config.params());
        boost(booster);
      } finally {
        booster.dispose();
      }
    } catch (NoFreePortException e) {
      throw new FatalException(e);
    } catch (XGBoostError | IOException e) {
      if (!left && !XgBoostErrors.isOfTheGroup(e)) {
        throw XgBoostErrors.unchecked(e);
      }
      new AggregatorMessage.Broken(group.id(), XgBoostErrors.brief(e)).sendOn(hub, new byte[0]);
    } finally {
      if (!left) {
        config.monitor().markIdle();
      }
      matrix.dispose();
      hangUp();
    }
  }

  private void boost(Booster booster) throws XGBoostError {
    ProgressMonitor monitor = config.monitor();
    List<Double> unsent = new ArrayList<>();
    long sendAfter = monitor.nowNanos();
    for (int round = group.round(); round < config.rounds() && !left; round++) {
      booster.update(matrix, round);
      unsent.add(loss(booster, round));
      if (!left) {
        monitor.markProgress();
      }
      long now = monitor.nowNanos();
      if (group.rank() == 0 && (now >= sendAfter || round + 1 == config.rounds())) {
        new AggregatorMessage.Boosted(group.id(), unsent).sendOn(hub, booster.toByteArray("ubj"));
        unsent.clear();
        sendAfter = now + SENDING_SHARE * (monitor.nowNanos() - now);
      }
    }
  }

  /** The objective's own measure, or {@code eval_metric}, over the rows of the whole group. */
  private double loss(Booster booster, int round) throws XGBoostError {
    String line = booster.evalSet(new DMatrix[] {matrix}, new String[] {"train"}, round);
    Double loss = Doubles.tryParse(line.substring(line.lastIndexOf(':') + 1));
    if (loss == null || !Double.isFinite(loss)) {
      throw new FatalException(
          "The loss is not finite after round %s (%s). Lower --learning-rate, or check the labels."
              .formatted(round + 1, line));
    }
    return loss;
  }

  private static void hangUp() {
    try {
      Communicator.shutdown();
    } catch (XGBoostError e) {
      LoggerFactory.getLogger(BoostingSession.class)
          .debug("A broken group cannot be left in good order.", e);
    }
  }
}
