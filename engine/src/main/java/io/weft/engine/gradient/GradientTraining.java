package io.weft.engine.gradient;

import io.weft.api.Trainer;
import io.weft.core.FatalException;
import io.weft.core.control.Assignment;
import io.weft.core.task.ObjectPool;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.Schedule;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.validation.SampledValidation;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.protocol.ConsistencyMode;
import io.weft.ps.protocol.LaneTree;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.Parameters;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Trains a worker's lanes to their end, in rounds. A round is one batch in async mode, and
 * otherwise one from each lane. When a round's weights arrive the worker computes its gradients,
 * and sends them together with the request for a later round's weights.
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

  /**
   * A batch that waits for weights. Its gradient is not allocated yet, to save memory: a worker
   * left with every lane has many such batches.
   */
  private record Item(int lane, long number, LaneBatch batch) {}

  /** What an exchange fetches weights for. */
  private sealed interface Fetch {}

  /**
   * The batches of one round, and the weights for them. The weights are null if there are no
   * batches.
   */
  private record Round(List<Item> items, @Nullable Parameters weights) implements Fetch {}

  /** A sample of validation rows, for {@link SampledValidation}. */
  private record Sample() implements Fetch {}

  private final Trainer trainer;
  private final ConsistencyMode consistency;
  private final List<LaneRowCounts> lanes;
  private final long[] laneRows;
  private final Schedule schedule;

  private final ObjectPool<LaneBatch> batches;
  private final ObjectPool<Parameters> parameters;
  private final Parameters laneWeights;
  private final ArrayDeque<Fetch> inFlight = new ArrayDeque<>();
  private final SampledValidation sampledValidation;

  /** For each of {@link #lanes}, the first batch that is in no round yet. */
  private long[] next = new long[0];

  public GradientTraining(WorkerContext context, Assignment.Train assignment, long term) {
    super(context, assignment.servers(), term, LaneRowCounts.numbers(assignment.lanes()));
    this.trainer = (Trainer) context.model().learner();
    this.consistency = ConsistencyMode.of(context.settings());
    this.lanes = assignment.lanes();
    this.laneRows = lanes.stream().mapToLong(LaneRowCounts::trainingRows).toArray();
    this.schedule = assignment.schedule();
    this.batches = new ObjectPool<>(context::newBatch);
    this.parameters = new ObjectPool<>(context::newParameters);
    this.laneWeights = context.newParameters();
    this.sampledValidation = new SampledValidation(context, assignment);
  }

  @Override
  void resume(long[] cursors) {
    LOG.info("The lanes go on from batches {}.", cursors);
    next = cursors;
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
    Parameters weights = round.weights();
    if (weights == null) {
      return;
    }
    long began = context.monitor().nowNanos();
    List<BatchGradient> gradients = new ArrayList<>();
    LaneTree tree = new LaneTree(schedule.lanes(), parameters);
    long rows = 0;
    for (Item item : round.items()) {
      BatchGradient gradient =
          compute(item, round.items().size() == 1 ? weights : narrow(weights, item));
      rows += gradient.rows();
      if (consistency == ConsistencyMode.SYNC) {
        tree.add(gradient);
      } else {
        gradients.add(gradient);
      }
    }
    gradients.addAll(tree.drain());
    parameters.give(weights);
    send(gradients);
    context.monitor().countRows(rows, context.monitor().nowNanos() - began);
    maybeValidateSample();
  }

  private void maybeValidateSample() {
    Parameters weights = inFlight.contains(new Sample()) ? null : sampledValidation.maybeBegin();
    if (weights != null) {
      inFlight.add(new Sample());
      client().exchange(List.of(), weights, WireFormat.AS_SAVED);
    }
  }

  private void send(List<BatchGradient> gradients) {
    Round round = nextRound();
    boolean sync = consistency == ConsistencyMode.SYNC && !round.items().isEmpty();
    inFlight.add(round);
    client()
        .exchange(
            gradients, round.weights(), sync ? round.items().get(0).number() : WireFormat.LATEST);
    gradients.forEach(gradient -> parameters.give(gradient.gradient()));
  }

  private Round nextRound() {
    List<Item> items = new ArrayList<>();
    for (int i : dueLanes()) {
      if (next[i] < schedule.end()) {
        items.add(read(i, next[i]++));
      }
    }
    if (items.isEmpty()) {
      return new Round(items, null);
    }
    Parameters weights = parameters.take();
    if (items.size() == 1) {
      items.get(0).batch().copyKeysTo(weights);
    } else {
      IntStream.range(0, weights.groups()).forEach(group -> weights.keys(group).clear());
      items.forEach(item -> item.batch().join(weights));
    }
    return new Round(items, weights);
  }

  /**
   * The indexes in {@link #lanes} of the lanes for the next round. In async mode that is only the
   * lane furthest behind, so that one which has just moved here catches up. Otherwise it is all of
   * them.
   */
  private int[] dueLanes() {
    if (consistency != ConsistencyMode.ASYNC) {
      return IntStream.range(0, next.length).toArray();
    }
    for (int i = 0; i < next.length; i++) {
      // A batch that only some servers have goes first, because no checkpoint can be taken until
      // all have it.
      if (next[i] < client().furthest(i)) {
        return new int[] {i};
      }
    }
    int lowest = 0;
    for (int i = 1; i < next.length; i++) {
      lowest = next[i] < next[lowest] ? i : lowest;
    }
    return new int[] {lowest};
  }

  private Item read(int index, long number) {
    LaneBatch batch = batches.take();
    int lane = lanes.get(index).lane();
    long from = schedule.from(lane, number, laneRows[index]);
    long to = schedule.to(lane, number, laneRows[index]);
    context
        .input()
        .readTraining(lanes.get(index), schedule.epochOf(number), from, to, batch.content());
    batch.index();
    return new Item(lane, number, batch);
  }

  /**
   * Picks one batch's weights out of the whole round's, and arranges them by that batch's own
   * slots.
   */
  private Parameters narrow(Parameters roundWeights, Item item) {
    item.batch().copyKeysTo(laneWeights);
    laneWeights.copy(roundWeights, item.batch()::joinedSlot);
    return laneWeights;
  }

  private BatchGradient compute(Item item, Parameters weights) {
    context.monitor().markBusy();
    Parameters gradient = parameters.take();
    item.batch().copyKeysTo(gradient);
    gradient.zero();
    int rows = item.batch().rows();
    double loss = rows == 0 ? 0 : trainer.gradient(item.batch(), weights, gradient);
    if (!Double.isFinite(loss)) {
      throw new FatalException(
          "Training diverged: the loss became %s in epoch %s. Lower --learning-rate, or scale the features down."
              .formatted(loss, schedule.epochOf(item.number()) + 1));
    }
    batches.give(item.batch());
    return new BatchGradient(item.lane(), 1, item.number(), rows, loss, gradient);
  }
}
