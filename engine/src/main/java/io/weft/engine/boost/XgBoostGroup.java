package io.weft.engine.boost;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Doubles;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.api.Batch;
import io.weft.core.FatalException;
import io.weft.core.features.TreeLayout;
import io.weft.core.net.Address;
import io.weft.core.net.Hosts;
import io.weft.core.net.NoFreePortException;
import io.weft.core.net.Ports;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.engine.model.ModelCard;
import io.weft.engine.worker.WorkerContext;
import io.weft.models.gpu.GpuFault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import ml.dmlc.xgboost4j.java.Booster;
import ml.dmlc.xgboost4j.java.Communicator;
import ml.dmlc.xgboost4j.java.DMatrix;
import ml.dmlc.xgboost4j.java.RabitTracker;
import ml.dmlc.xgboost4j.java.XGBoost;
import ml.dmlc.xgboost4j.java.XGBoostError;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * XGBoost's side of one group: its tracker, and each worker's booster on a thread of its own.
 * XGBoost ties its connections to the other workers to that thread. So a worker leaves a broken
 * group by letting the thread end, and its process lives on.
 */
final class XgBoostGroup {
  private static final Logger LOG = LoggerFactory.getLogger(XgBoostGroup.class);

  /** How long the next session waits for this one to give its memory back. */
  private static final Duration LEAVING_WAIT = Duration.ofMillis(500);

  /**
   * Whether XGBoost can use the GPU. It is tested only once, because a later test could fail while
   * an earlier group's matrix still fills the device.
   */
  private static final Supplier<Boolean> HAS_CUDA = Suppliers.memoize(XgBoostGroup::hasCuda);

  private static final Pattern HIGHER_IS_BETTER = Pattern.compile("auc|map(?!e)|ndcg|pre|ams");

  private final WorkerContext context;
  private final BoostingSession session;
  private final Map<String, Object> params;
  private final DMatrix matrix;
  private final @Nullable DMatrix validation;

  XgBoostGroup(
      WorkerContext context, BoostingSession session, BoostedTrees trees, Iterable<Batch> rows) {
    this.context = context;
    this.session = session;
    Settings settings = context.settings();
    params = new TreeMap<>(trees.params());
    params.putIfAbsent("seed", settings.get(Options.SEED));
    if (settings.get(Options.WORKER_GPUS) > 0 && HAS_CUDA.get()) {
      params.put("device", "cuda");
    }
    LOG.info(
        "Copying the rows for XGBoost, on the {}.", params.containsKey("device") ? "GPU" : "CPU");
    // So that a round samples the same way whichever group does it.
    params.put("seed_per_iteration", true);
    settings.find(Options.LEARNING_RATE).ifPresent(rate -> params.putIfAbsent("eta", rate));
    try {
      matrix = Matrices.of(rows, trees.features());
      Optional<Iterable<Batch>> heldOut = session.validation();
      validation = heldOut.isPresent() ? Matrices.of(heldOut.get(), trees.features()) : null;
    } catch (XGBoostError e) {
      throw XgBoostErrors.unchecked(e);
    }
  }

  static Optional<BoostingLearner.Tracker> startTracker(
      int workers, String address, Ports ports, Duration timeout) {
    try {
      int port = ports.choose();
      RabitTracker tracker =
          new RabitTracker(workers, address, port, (int) Math.max(1, timeout.toSeconds()));
      tracker.start();
      // This call waits until the tracker runs. A tracker that is stopped sooner never frees its
      // port.
      tracker.getWorkerArgs();
      return Optional.of(
          new BoostingLearner.Tracker(new Address(address, port), () -> stop(tracker)));
    } catch (NoFreePortException e) {
      throw new FatalException(e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (XGBoostError e) {
      if (!XgBoostErrors.isPortTaken(e)) {
        throw new IllegalStateException(
            "XGBoost's tracker did not start: " + XgBoostErrors.brief(e), e);
      }
      LOG.info("Another process took the tracker's port first. The next tick chooses another.");
      return Optional.empty();
    }
  }

  /**
   * Starts the boosting thread, and returns an action that waits briefly for it to end. Once the
   * session is left, the thread ends after its current round, or when its links fail.
   */
  Runnable start(byte[] booster) {
    Thread thread = new Thread(() -> run(booster), "boosting-" + session.group().id());
    thread.setDaemon(true);
    thread.start();
    return () -> Uninterruptibles.joinUninterruptibly(thread, LEAVING_WAIT);
  }

  private void run(byte[] start) {
    try {
      Map<String, Object> join = new HashMap<>();
      join.put("dmlc_tracker_uri", session.group().tracker().host());
      join.put("dmlc_tracker_port", session.group().tracker().port());
      // If another process takes this port first the group breaks, and the next group chooses other
      // ports.
      join.put("dmlc_worker_port", Ports.of(Hosts.ownName(), context.settings()).choose());
      // The rank is padded with zeros, because the tracker sorts workers' ids as text.
      join.put("dmlc_task_id", String.format(Locale.ROOT, "%06d", session.group().rank()));
      Duration timeout = context.settings().get(Options.PROGRESS_TIMEOUT);
      join.put("dmlc_timeout", Math.max(1, timeout.toSeconds()));
      join.put("dmlc_retry", 1);
      Communicator.init(join);
      setFeatureTypes(matrix);
      if (validation != null) {
        setFeatureTypes(validation);
      }
      Booster booster =
          start.length == 0
              ? XGBoost.train(matrix, params, 0, Map.of(), null, null)
              : XGBoost.loadModel(start);
      try {
        booster.setParams(params);
        while (session.wantsRound()) {
          booster.update(matrix, session.round());
          if (validation != null) {
            double sign =
                HIGHER_IS_BETTER.matcher(String.valueOf(params.get("eval_metric"))).lookingAt()
                    ? -1
                    : 1;
            session.onJudged(sign * loss(booster, validation, session.round()));
          }
          if (session.onRound(loss(booster, matrix, session.round()))) {
            session.send(booster.toByteArray("ubj"));
          }
        }
      } finally {
        booster.dispose();
      }
    } catch (NoFreePortException e) {
      throw new FatalException(e);
    } catch (XGBoostError | IOException e) {
      if (!session.isLeft() && !XgBoostErrors.isCollectiveFailure(e)) {
        throw XgBoostErrors.unchecked(e);
      }
      session.onBroken(XgBoostErrors.brief(e));
    } finally {
      session.onEnded();
      matrix.dispose();
      if (validation != null) {
        validation.dispose();
      }
      hangUp();
    }
  }

  /** Marks each feature as categorical (c) or quantitative (q). LibSVM input has no types. */
  private void setFeatureTypes(DMatrix rows) throws XGBoostError {
    ModelCard card = context.export().card();
    if (card.schema().isTable()) {
      TreeLayout layout = TreeLayout.of(card.schema().columns(), card.encoding());
      rows.setFeatureTypes(
          IntStream.range(0, layout.width())
              .mapToObj(feature -> layout.isCategorical(feature) ? "c" : "q")
              .toArray(String[]::new));
    }
  }

  private static void stop(RabitTracker tracker) {
    try {
      tracker.stop();
    } catch (XGBoostError e) {
      LOG.debug("The tracker of a group that had not ended complains of being stopped.", e);
    }
  }

  /** The objective's own measure, or {@code eval_metric}, over the rows of the whole group. */
  private static double loss(Booster booster, DMatrix rows, int round) throws XGBoostError {
    String line = booster.evalSet(new DMatrix[] {rows}, new String[] {"rows"}, round);
    Double loss = Doubles.tryParse(line.substring(line.lastIndexOf(':') + 1));
    if (loss == null || !Double.isFinite(loss)) {
      throw new FatalException(
          "Training diverged: the loss is not finite after round %s (%s). Lower --learning-rate, or check the labels."
              .formatted(round + 1, line));
    }
    return loss;
  }

  private static void hangUp() {
    try {
      Communicator.shutdown();
    } catch (XGBoostError e) {
      LOG.debug("A broken group cannot be left in good order.", e);
    }
  }

  /**
   * Finds out whether XGBoost can boost on a GPU here. Asked for {@code device=cuda} where it
   * cannot, it only logs a warning and takes the CPU; asked for the GPU's updater by name, it says
   * why not.
   *
   * @return false for a library that was built without CUDA, of which the user was warned
   * @throws GpuFault if the library has CUDA and cannot use the task's device
   */
  private static boolean hasCuda() {
    try {
      DMatrix rows = new DMatrix(new float[] {0, 1}, 2, 1, Float.NaN);
      try {
        rows.setLabel(new float[] {0, 1});
        XGBoost.train(
                rows, Map.of("device", "cuda", "updater", "grow_gpu_hist"), 1, Map.of(), null, null)
            .dispose();
        return true;
      } finally {
        rows.dispose();
      }
    } catch (XGBoostError e) {
      if (XgBoostErrors.brief(e).contains("Unknown tree updater")) {
        return false;
      }
      throw new GpuFault(
          GpuFault.Kind.DEVICE,
          "XGBoost cannot use the GPU: %s. Check that the driver is new enough for XGBoost's CUDA, or leave --worker-gpus out."
              .formatted(XgBoostErrors.brief(e)));
    }
  }
}
