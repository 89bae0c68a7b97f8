package io.weft.engine.predict;

import static java.util.Objects.requireNonNull;

import io.weft.api.Table;
import io.weft.core.Threads;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.net.Dialer;
import io.weft.core.task.ProgressMonitor;
import io.weft.engine.gradient.RemoteWeights;
import io.weft.engine.model.WeightSource;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.Worker;
import io.weft.ps.keys.Partitions;
import io.weft.ps.table.Parameters;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out {@code predict} with a model that read-only servers hold. The worker's thread must
 * stay free to serve the links and to take new orders, so the lanes are scored on another, which
 * waits for each batch's weights. New orders make those waits fail, and so end it.
 */
public final class ServedPrediction implements Worker.Handler {
  private static final Logger LOG = LoggerFactory.getLogger(ServedPrediction.class);

  private final Dialer dialer;
  private final List<Table> tables;
  private final ProgressMonitor monitor;
  private final Executor workerThread;
  private final PredictionHandler lanes;

  /** Runs one assignment at a time, since they share their predictors. */
  private final Executor scoringThread =
      Executors.newSingleThreadExecutor(Threads.named("scoring"));

  /** That of the assignment which the scoring thread is at. */
  private volatile @Nullable RemoteWeights servers;

  /**
   * {@code handlers} makes the handler of the lanes, given what makes a source of weights for one
   * thread.
   */
  public ServedPrediction(
      Dialer dialer,
      List<Table> tables,
      ProgressMonitor monitor,
      Executor workerThread,
      Function<Supplier<WeightSource>, PredictionHandler> handlers) {
    this.dialer = dialer;
    this.tables = tables;
    this.monitor = monitor;
    this.workerThread = workerThread;
    lanes = handlers.apply(this::newSource);
  }

  @Override
  public Activity start(Message.Orders orders, Consumer<PassResult> onDone) {
    if (!(orders.assignment() instanceof Assignment.Predict predict)) {
      return Activity.NONE;
    }
    RemoteWeights links =
        new RemoteWeights(
            dialer,
            tables,
            monitor,
            workerThread,
            requireNonNull(predict.servers()),
            orders.term());
    Activity opened = links.open();
    scoringThread.execute(
        () -> {
          servers = links;
          try {
            Optional<PassResult> result = lanes.run(predict, orders.term());
            workerThread.execute(
                () -> {
                  if (!links.isClosed()) {
                    result.ifPresent(onDone);
                  }
                });
          } catch (CancellationException e) {
            LOG.info("The scoring of lanes {} is given up for new orders.", predict.lanes());
          } finally {
            monitor.markIdle();
          }
        });
    return opened;
  }

  private WeightSource newSource() {
    Parameters weights = new Parameters(tables, Partitions.ALL);
    return batch -> requireNonNull(servers).pull(weights.useKeys(batch.keys()));
  }
}
