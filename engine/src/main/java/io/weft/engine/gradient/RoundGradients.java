package io.weft.engine.gradient;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import io.weft.api.Batch;
import io.weft.api.Table;
import io.weft.api.Trainer;
import io.weft.core.FatalException;
import io.weft.core.task.ObjectPool;
import io.weft.core.training.Schedule;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.RowArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Computes a round's gradients. Each lane's batch is a call of its own to a trainer, and the lanes
 * of a {@link LaneRun} are added along the {@link io.weft.ps.protocol.LaneTree}. So the sum does
 * not depend on which worker, or which of its cores, has a lane.
 *
 * <p>The sums are arranged by the run's slots, so adding looks no key up. Lanes are computed as the
 * sum needs them, a few at a time, because a worker left with every lane could not hold all their
 * gradients. For the worker's thread.
 */
final class RoundGradients {
  /** One lane's batch, and the weights of its run. */
  private record Item(LaneRun run, LaneBatch batch, Parameters weights) {}

  /** The rows and the loss of some lanes. */
  private record Totals(long rows, double loss) {}

  private record Computed(Parameters gradient, Totals totals) {}

  private final WorkerContext context;
  private final Schedule schedule;
  private final List<Table> tables;
  private final ObjectPool<Parameters> gradients;

  /** Sums of subtrees. All their numbers are zero while they are in the pool. */
  private final ObjectPool<Parameters> partialSums;

  /** For each learner, one batch's weights by that batch's own slots. */
  private final List<Parameters> laneWeights;

  RoundGradients(WorkerContext context, Schedule schedule) {
    this.context = context;
    this.schedule = schedule;
    tables = context.tables();
    gradients = new ObjectPool<>(context::newParameters);
    partialSums = new ObjectPool<>(context::newParameters);
    laneWeights = Stream.generate(context::newParameters).limit(context.learners().size()).toList();
  }

  /** One gradient for each run, given each run's weights. */
  List<BatchGradient> of(List<LaneRun> round, List<Parameters> weights) {
    List<Item> items = new ArrayList<>();
    for (int i = 0; i < round.size(); i++) {
      for (LaneBatch batch : round.get(i).batches()) {
        items.add(new Item(round.get(i), batch, weights.get(i)));
      }
    }
    Iterator<Computed> lanes =
        Iterators.concat(
            Iterators.transform(
                Lists.partition(items, laneWeights.size()).iterator(),
                together -> context.compute(together, this::compute).iterator()));
    List<BatchGradient> sums = new ArrayList<>();
    for (LaneRun run : round) {
      Computed sum = run.batches().size() == 1 ? lanes.next() : sum(run, lanes);
      sums.add(
          new BatchGradient(
              run.lane(),
              run.span(),
              run.number(),
              sum.totals().rows(),
              sum.totals().loss(),
              sum.gradient()));
    }
    return sums;
  }

  /** Takes back gradients that have been sent. */
  void release(List<BatchGradient> sent) {
    sent.forEach(push -> gradients.give(push.gradient()));
  }

  private Computed sum(LaneRun run, Iterator<Computed> lanes) {
    Parameters sum = gradients.take().useKeys(run.keys());
    sum.zero();
    return new Computed(sum, addSubtree(run.batches(), lanes, sum));
  }

  /** Adds a subtree's lanes to a sum, which must be zero unless the subtree is one lane. */
  private Totals addSubtree(List<LaneBatch> batches, Iterator<Computed> lanes, Parameters sum) {
    if (batches.size() == 1) {
      Computed lane = lanes.next();
      addLane(batches.get(0), lane.gradient(), sum);
      gradients.give(lane.gradient());
      return lane.totals();
    }
    int half = Integer.highestOneBit(batches.size() - 1);
    Totals left = addSubtree(batches.subList(0, half), lanes, sum);
    List<LaneBatch> rest = batches.subList(half, batches.size());
    Totals right;
    if (rest.size() == 1) {
      right = addSubtree(rest, lanes, sum);
    } else {
      Parameters partial = partialSums.take().useKeys(sum.allKeys());
      partial.fit();
      right = addSubtree(rest, lanes, partial);
      move(rest, partial, sum);
      partialSums.give(partial);
    }
    return new Totals(left.rows() + right.rows(), left.loss() + right.loss());
  }

  private void addLane(LaneBatch batch, Parameters gradient, Parameters sum) {
    for (int t = 0; t < tables.size(); t++) {
      if (tables.get(t).isSparse()) {
        RowArrays.scatterAdd(
            gradient.values(t),
            sum.values(t),
            batch.joinedSlots(sum.groupOf(t)),
            gradient.keysOf(t).size(),
            tables.get(t).width());
      } else {
        RowArrays.add(gradient.values(t), sum.values(t), 0, sum.length(t));
      }
    }
  }

  /**
   * Adds the sum of some batches to another, and leaves it zero. Only their own rows are visited.
   */
  private void move(List<LaneBatch> batches, Parameters partial, Parameters sum) {
    for (int t = 0; t < tables.size(); t++) {
      int group = sum.groupOf(t);
      if (tables.get(t).isSparse()) {
        for (LaneBatch batch : batches) {
          RowArrays.move(
              partial.values(t),
              sum.values(t),
              batch.joinedSlots(group),
              batch.keys().of(group).size(),
              tables.get(t).width());
        }
      } else {
        RowArrays.add(partial.values(t), sum.values(t), 0, sum.length(t));
        Arrays.fill(partial.values(t), 0);
      }
    }
  }

  private Computed compute(int learner, Item item) {
    context.monitor().markBusy();
    LaneBatch batch = item.batch();
    Parameters weights =
        item.run().batches().size() == 1 ? item.weights() : narrow(item, laneWeights.get(learner));
    Parameters gradient = gradients.take().useKeys(batch.keys());
    gradient.zero();
    Trainer trainer = (Trainer) context.learners().get(learner);
    double loss = batch.rows() == 0 ? 0 : trainer.gradient(batch, weights, gradient);
    if (!Double.isFinite(loss)) {
      throw new FatalException(
          "Training diverged: the loss became %s in epoch %s. Lower --learning-rate, or scale the features down."
              .formatted(loss, schedule.epochOf(item.run().number()) + 1));
    }
    if (schedule.epochOf(item.run().number()) == 0) {
      countRows(batch, gradient);
    }
    return new Computed(gradient, new Totals(batch.rows(), loss));
  }

  /** Fills in the counts of {@link io.weft.ps.table.KeyRules}, if the job has any. */
  private void countRows(LaneBatch batch, Parameters gradient) {
    for (int t = context.model().tables().size(); t < tables.size() && batch.rows() > 0; t++) {
      Batch part = batch.of(tables.get(t));
      float[] counts = gradient.values(t);
      for (int entry = 0, end = part.end(part.rows() - 1); entry < end; entry++) {
        counts[part.slot(entry)]++;
      }
    }
  }

  /** Picks one batch's weights out of its run's. */
  private Parameters narrow(Item item, Parameters into) {
    into.useKeys(item.batch().keys()).useDenseTablesOf(item.weights()).fit();
    for (int t = 0; t < tables.size(); t++) {
      if (tables.get(t).isSparse()) {
        RowArrays.gather(
            item.weights().values(t),
            item.batch().joinedSlots(into.groupOf(t)),
            0,
            into.keysOf(t).size(),
            tables.get(t).width(),
            into.values(t));
      }
    }
    return into;
  }
}
