package io.weft.ps.server;

import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.task.ActivityMeter;
import io.weft.core.task.ObjectPool;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.protocol.ConsistencyMode;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.GroupKeys;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.Shard;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One generation of a server's shard. It takes each batch exactly once: a lane's batches must come
 * in order, one that it already has is dropped, and a gap is refused. Its {@link UpdateAssembler}
 * says when the waiting batches make an update, and no update takes a lane past the limit that a
 * checkpoint has set. For the server's thread, once it has been loaded.
 */
final class LiveShard {
  final Shard shard;
  final LaneCursors applied;
  final ObjectPool<Parameters> pool;
  final UpdateAssembler assembler;
  private final ActivityMeter meter;

  /** In sync mode, the weights that the last step overwrote. */
  private final Parameters undo;

  /** Whether {@link #undo} has been filled since the shard was loaded. */
  private boolean isUndoable;

  private final Parameters answer;

  /** For each lane, the cursor that it may not pass. */
  private final long[] limits;

  LiveShard(
      Shard shard, LaneCursors applied, Settings settings, int serverIndex, ActivityMeter meter) {
    this.shard = shard;
    this.applied = applied;
    this.meter = meter;
    pool = new ObjectPool<>(shard::newParameters);
    undo = shard.newParameters();
    answer = shard.newParameters();
    assembler =
        switch (ConsistencyMode.of(settings)) {
          case ASYNC -> new UpdateAssembler.Async(applied);
          case SYNC -> new UpdateAssembler.Sync(applied, pool);
          case QUORUM ->
              new QuorumAssembler(applied, settings.get(Options.QUORUM), serverIndex == 0);
        };
    limits = new long[applied.lanes()];
    liftLimits();
  }

  void limitTo(List<Long> cursors) {
    Arrays.setAll(limits, cursors::get);
  }

  void liftLimits() {
    Arrays.fill(limits, Long.MAX_VALUE);
  }

  /**
   * Takes a batch, or drops one that it already has.
   *
   * @return false if an earlier batch of the lane is missing
   */
  boolean offer(BatchGradient batch) {
    long expected = assembler.expected(batch.lane());
    if (batch.batch() == expected) {
      assembler.receive(batch);
    } else {
      pool.give(batch.gradient());
    }
    return batch.batch() <= expected;
  }

  /** Applies every update that is due and within the limits. */
  void advance() {
    for (List<BatchGradient> members = assembler.poll(limits);
        !members.isEmpty();
        members = assembler.poll(limits)) {
      Parameters sum = members.get(0).gradient();
      for (BatchGradient other : members.subList(1, members.size())) {
        sum.add(other.gradient());
        pool.give(other.gradient());
      }
      isUndoable = assembler instanceof UpdateAssembler.Sync;
      shard.update(sum, applied.record(members), isUndoable ? undo : null);
      pool.give(sum);
      meter.onApplied();
    }
  }

  /**
   * Whether this server has the weights for a step, which may be one behind the newest. A lane's
   * new owner needs those if the old owner's gradient for the last sync step reached this server
   * but not another, and so must be computed again.
   */
  boolean hasWeightsFor(long step) {
    return stepsBehind(step) == 0 || (stepsBehind(step) == 1 && isUndoable);
  }

  /** How many floats {@link #read} writes. */
  long floats(GroupKeys keys, boolean withDense) {
    answer.useKeys(keys);
    return IntStream.range(0, answer.tables())
        .filter(table -> withDense || shard.tables().get(table).isSparse())
        .mapToLong(answer::length)
        .sum();
  }

  /** Writes each table's weights for a step that the server {@linkplain #hasWeightsFor has}. */
  void read(GroupKeys keys, boolean withDense, long step, FloatBuffer out) {
    boolean isBehind = stepsBehind(step) == 1;
    shard.readSparse(answer.useKeys(keys), step == WireFormat.AS_SAVED);
    if (isBehind) {
      answer.copySharedRows(undo);
    }
    for (int t = 0; t < answer.tables(); t++) {
      if (shard.tables().get(t).isSparse()) {
        shard.copies().put(answer.values(t), answer.length(t), out);
      } else if (withDense) {
        shard
            .copies()
            .put(isBehind ? undo.values(t) : shard.denseWeights(t), answer.length(t), out);
      }
    }
  }

  private long stepsBehind(long step) {
    return step == WireFormat.LATEST || step == WireFormat.AS_SAVED ? 0 : applied.updates() - step;
  }
}
