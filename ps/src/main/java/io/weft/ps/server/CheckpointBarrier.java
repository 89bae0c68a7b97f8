package io.weft.ps.server;

import io.weft.core.control.Assignment;
import io.weft.core.control.TaskState;
import io.weft.core.control.TaskState.CutState;
import io.weft.core.task.CheckpointAttempt;
import io.weft.core.task.ProgressMonitor;
import io.weft.ps.table.Shard;
import io.weft.ps.table.SnapshotScope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes all servers take their snapshots at the same batches. A batch may have reached one server
 * and not another, so each first stops applying and reports its cursors. The master answers with a
 * target, which is each lane's highest cursor. Each server goes on to exactly that, takes its
 * snapshot and trains on. One that does not get there in time drops the attempt.
 *
 * <p>Called on the server's thread. {@link CheckpointAttempt} lists the states.
 */
final class CheckpointBarrier {
  private final LiveShard model;
  private final CheckpointAttempt attempt;
  private final ProgressMonitor monitor;

  /** The master's order for the checkpoint that is holding training up, if there is one. */
  private Assignment.@Nullable Cut held;

  private long deadline;

  /**
   * The id of the checkpoint attempt that took the newest snapshot, whether or not it was
   * committed; 0 before any.
   */
  private long lastSnapshot;

  CheckpointBarrier(LiveShard model, CheckpointAttempt attempt, ProgressMonitor monitor) {
    this.model = model;
    this.attempt = attempt;
    this.monitor = monitor;
  }

  /** Follows the master's order for a checkpoint. Null calls off any that is under way. */
  void onOrders(Assignment.@Nullable Cut cut) {
    boolean isNew = attempt.follow(cut);
    if (cut == null) {
      release();
      return;
    }
    if (isNew) {
      List<Long> cursors = model.applied.position().cursors();
      model.limitTo(cursors);
      attempt.enter(new CutState.Held(cut.id(), cursors, changes()));
      held = cut;
      deadline = monitor.nowMillis() + cut.holdMillis();
    }
    if (held != null && cut.target() != null) {
      held = cut;
      model.limitTo(cut.target());
    }
  }

  void onTick() {
    if (held != null && monitor.nowMillis() > deadline) {
      attempt.enter(
          new CutState.Dropped(
              held.id(), "the servers did not reach the same batches in time", true));
      release();
    }
  }

  /** Takes the snapshot if the model has reached the target, and lets training go on. */
  void maybeSnapshot() {
    Assignment.Cut cut = held;
    if (cut != null && cut.target() != null && model.applied.isAt(cut.target())) {
      Shard shard = model.shard;
      Shard.Snapshot snapshot =
          shard.snapshot(cut.increment() ? SnapshotScope.CHANGES : SnapshotScope.WHOLE);
      lastSnapshot = cut.id();
      release();
      attempt.write(cut, shard.fileName(), model.applied.position(), snapshot);
    }
  }

  private TaskState.@Nullable Changes changes() {
    Shard shard = model.shard;
    return lastSnapshot == 0
        ? null
        : new TaskState.Changes(
            lastSnapshot, shard.bytes(SnapshotScope.CHANGES), shard.bytes(SnapshotScope.WHOLE));
  }

  private void release() {
    held = null;
    model.liftLimits();
  }
}
