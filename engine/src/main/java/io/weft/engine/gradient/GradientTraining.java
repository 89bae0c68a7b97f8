package io.weft.engine.gradient;

import com.google.common.collect.Lists;
import io.weft.core.control.Assignment;
import io.weft.core.task.ObjectPool;
import io.weft.core.training.LaneRowCounts;
import io.weft.engine.validation.SampledValidation;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.protocol.ConsistencyMode;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.Parameters;
import java.util.ArrayDeque;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Trains a worker's lanes to their end, in rounds. When a round's weights arrive the worker
 * computes its gradients, and sends them together with the request for a later round's weights.
 *
 * <p>It keeps no record of what has been applied. Each session starts from the cursors that the
 * servers give, and batch number n of a lane always has the same rows. For the worker's thread.
 */
public final class GradientTraining extends ServerConnection {
  private static final Logger LOG = LoggerFactory.getLogger(GradientTraining.class);

  /**
   * In async mode one round is computed while the next is on the wire. More would add staleness.
   */
  private static final int ASYNC_ROUNDS_IN_FLIGHT = 2;

  /** What an exchange fetches weights for. */
  private sealed interface Fetch {}

  /** The batches of one round, and the weights for each run of them. */
  private record Round(List<LaneRun> runs, List<Parameters> weights) implements Fetch {}

  /** A sample of validation rows, for {@link SampledValidation}. */
  private record Sample() implements Fetch {}

  private final ConsistencyMode consistency;
  private final RoundReader reader;
  private final RoundGradients gradients;
  private final ObjectPool<Parameters> weightsPool;
  private final ArrayDeque<Fetch> inFlight = new ArrayDeque<>();
  private final SampledValidation sampledValidation;

  public GradientTraining(WorkerContext context, Assignment.Train assignment, long term) {
    super(context, assignment.servers(), term, LaneRowCounts.numbers(assignment.lanes()));
    this.consistency = ConsistencyMode.of(context.settings());
    this.reader = new RoundReader(context, assignment);
    this.gradients = new RoundGradients(context, assignment.schedule());
    this.weightsPool = new ObjectPool<>(context::newParameters);
    this.sampledValidation = new SampledValidation(context, assignment);
  }

  @Override
  void resume(long[] cursors) {
    LOG.info("The lanes go on from batches {}.", cursors);
    reader.resume(cursors, client().furthest());
    inFlight.clear();
    int rounds = consistency == ConsistencyMode.ASYNC ? ASYNC_ROUNDS_IN_FLIGHT : 1;
    for (int i = 0; i < rounds; i++) {
      send(List.of());
    }
  }

  @Override
  void onWeights() {
    if (!(inFlight.removeFirst() instanceof Round round)) {
      sampledValidation.finish();
      return;
    }
    if (round.runs().isEmpty()) {
      return;
    }
    long began = monitor.nowNanos();
    List<BatchGradient> pushes = gradients.of(round.runs(), round.weights());
    // The first is given back last, so that it is the first again, and alone has dense tables.
    Lists.reverse(round.weights()).forEach(weightsPool::give);
    send(pushes);
    gradients.release(pushes);
    reader.release(round.runs());
    reader.readAhead();
    long rows = pushes.stream().mapToLong(BatchGradient::rows).sum();
    monitor.countRows(rows, monitor.nowNanos() - began);
    maybeValidateSample();
  }

  private void maybeValidateSample() {
    Parameters weights = inFlight.contains(new Sample()) ? null : sampledValidation.maybeBegin();
    if (weights != null) {
      inFlight.add(new Sample());
      client().exchange(List.of(), List.of(weights), WireFormat.AS_SAVED);
    }
  }

  private void send(List<BatchGradient> pushes) {
    List<LaneRun> runs = reader.next();
    List<Parameters> weights =
        runs.stream().map(run -> weightsPool.take().useKeys(run.keys())).toList();
    boolean sync = consistency == ConsistencyMode.SYNC && !runs.isEmpty();
    inFlight.add(new Round(runs, weights));
    client().exchange(pushes, weights, sync ? runs.get(0).number() : WireFormat.LATEST);
  }
}
