package io.weft.ps.server;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingPosition;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.table.Step;
import java.util.Arrays;
import java.util.List;

/** What one server has applied: each lane's cursor, and each epoch's rows and loss. */
final class LaneCursors {
  final Schedule schedule;
  private final long[] cursors;
  private final long[] rows;
  private final double[] loss;
  private final boolean stopsEarly;
  private long updates;
  private long batches;

  /** Starts from a position, which may come from the checkpoint of a job with fewer epochs. */
  LaneCursors(Schedule schedule, TrainingPosition start, boolean stopsEarly) {
    this.stopsEarly = stopsEarly;
    this.schedule = schedule;
    cursors = Longs.toArray(start.cursors());
    rows = Arrays.copyOf(Longs.toArray(start.rowsPerEpoch()), schedule.epochs());
    loss = Arrays.copyOf(Doubles.toArray(start.lossPerEpoch()), schedule.epochs());
    updates = start.updates();
    batches = Arrays.stream(cursors).sum();
  }

  int lanes() {
    return cursors.length;
  }

  long cursor(int lane) {
    return cursors[lane];
  }

  /**
   * Whether the lane sends no more, at least until the epoch that others are still in is judged.
   */
  boolean hasEnded(int lane) {
    long cursor = cursors[lane];
    return cursor == schedule.end()
        || (stopsEarly
            && cursor % schedule.batchesPerEpoch() == 0
            && cursor * cursors.length > batches);
  }

  /** In a job that stops early, the epoch at whose end every lane stands; otherwise 0. */
  int endedEpoch() {
    long ended = batches / batchesInEpoch();
    boolean allThere =
        stopsEarly && batches % batchesInEpoch() == 0 && Longs.min(cursors) == Longs.max(cursors);
    return allThere ? (int) ended : 0;
  }

  boolean isFinished() {
    return batches == schedule.end() * cursors.length;
  }

  boolean isAt(List<Long> target) {
    return Longs.asList(cursors).equals(target);
  }

  long updates() {
    return updates;
  }

  /** Records one update, made of the given batches, and returns its {@link Step}. */
  Step record(List<BatchGradient> members) {
    double remaining = 1 - batches / ((double) schedule.end() * cursors.length);
    if (stopsEarly) {
      // Any epoch may be the one that is published, so the rate also falls within each.
      remaining *= 1 - batches % batchesInEpoch() / (double) batchesInEpoch();
    }
    long stepRows = 0;
    for (BatchGradient member : members) {
      int end = Math.min(member.lane() + member.span(), cursors.length);
      Arrays.fill(cursors, member.lane(), end, member.batch() + 1);
      batches += end - member.lane();
      rows[schedule.epochOf(member.batch())] += member.rows();
      loss[schedule.epochOf(member.batch())] += member.loss();
      stepRows += member.rows();
    }
    return new Step(++updates, stepRows, remaining);
  }

  private long batchesInEpoch() {
    return schedule.batchesPerEpoch() * cursors.length;
  }

  TrainingPosition position() {
    long highest = Longs.max(cursors);
    int begun = highest == 0 ? 0 : schedule.epochOf(highest - 1) + 1;
    return new TrainingPosition(
        Longs.asList(cursors.clone()),
        updates,
        Longs.asList(Arrays.copyOf(rows, begun)),
        Doubles.asList(Arrays.copyOf(loss, begun)));
  }
}
