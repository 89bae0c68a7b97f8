package io.weft.simulation.job.aggregated;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Values;
import io.weft.core.net.Ports;
import io.weft.engine.boost.BoostingLearner;
import io.weft.engine.boost.BoostingSession;
import io.weft.engine.worker.WorkerContext;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.job.builtin.SimulatedServer;
import io.weft.simulation.job.builtin.SimulatedWorker;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Stands for XGBoost's native library in one task. */
public record SimulatedXgBoost(SimulatedTask task) implements BoostingLearner {
  /** The fact that an aggregator has formed a group. */
  public record Formed(SimulatedTracker tracker) {}

  /** The fact that a worker began to boost in a group, from this round and this booster. */
  record Joined(SimulatedTracker tracker, int round, TracedBooster start) {}

  /** The fact that a worker has loaded this booster, to validate it. */
  record Restored(TracedBooster booster) {}

  /** Now and then another process takes the port first. */
  @Override
  public Optional<Tracker> startTracker(
      int workers, String address, Ports ports, Duration timeout) {
    if (task.cluster.random.nextInt(20) == 0) {
      return Optional.empty();
    }
    SimulatedTracker tracker = new SimulatedTracker((SimulatedServer) task, workers);
    task.log("starts the tracker of group " + tracker.number + ", for " + workers);
    task.cluster.announce(new Formed(tracker));
    return Optional.of(new Tracker(tracker.address(), tracker::stop));
  }

  @Override
  public Runnable boost(
      WorkerContext context, BoostingSession session, Iterable<Batch> rows, byte[] start) {
    SimulatedTracker tracker = SimulatedTracker.at(task.cluster, session.group().tracker());
    TracedBooster booster = TracedBooster.parse(start);
    task.cluster.announce(new Joined(tracker, session.round(), booster));
    task.spend(task.cluster.config.blockTime);
    SimulatedBoostingThread rank =
        new SimulatedBoostingThread(
            (SimulatedWorker) task, tracker, session, AggregatedJob.idsOf(rows), booster);
    task.work.emit(rank::poll);
    return () -> {};
  }

  @Override
  public void restore(byte[] booster) {
    task.cluster.announce(new Restored(TracedBooster.parse(booster)));
  }

  @Override
  public void predict(Batch batch, Values weights, float[] scores) {
    ((SimulatedWorker) task).onScoring();
    Arrays.fill(scores, 0, batch.rows(), 0);
  }

  @Override
  public Target target() {
    return Target.REGRESSION;
  }

  @Override
  public List<Table> tables(Setup setup) {
    return List.of();
  }
}
