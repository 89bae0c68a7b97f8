package io.weft.ps.server;

import com.google.common.primitives.Longs;
import io.weft.core.control.Assignment;
import io.weft.core.control.TaskState;
import io.weft.core.control.TaskState.CutState;
import io.weft.core.task.Background;
import io.weft.core.training.TrainingPosition;
import io.weft.ps.table.Shard;
import io.weft.ps.table.SnapshotScope;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A server's part in a checkpoint. A batch may have reached one server and not another, so all of
 * them hold and report their cursors, go on to each lane's highest, and take their snapshots there.
 */
final class CheckpointBarrier {
  private final LiveShard model;
  private final Background background;
  private final Runnable onChange;

  /** The id of the cut that is wanted, by which the writing thread learns to give up. */
  private final AtomicLong wanted = new AtomicLong();

  private @Nullable CutState state;
  private long @Nullable [] target;
  private String folder = "";
  private long deadline;
  private SnapshotScope scope = SnapshotScope.WHOLE;

  /** The cut of the newest snapshot, whether or not it became a checkpoint; 0 before any. */
  private long lastSnapshot;

  CheckpointBarrier(LiveShard model, Background background, Runnable onChange) {
    this.model = model;
    this.background = background;
    this.onChange = onChange;
  }

  @Nullable CutState state() {
    return state;
  }

  /** Follows the master's newest word: null calls off whatever is under way. */
  void onOrders(Assignment.@Nullable Cut cut) {
    if (cut == null) {
      wanted.set(0);
      end(null);
      return;
    }
    if (wanted.getAndSet(cut.id()) != cut.id()) {
      List<Long> cursors = model.applied().position().cursors();
      model.limitTo(Longs.toArray(cursors));
      state = new CutState.Held(cut.id(), cursors, changes());
      target = null;
      folder = cut.folder();
      deadline = background.monitor().nowMillis() + cut.patienceMillis();
    }
    if (state instanceof CutState.Held && cut.target() != null) {
      target = Longs.toArray(cut.target());
      scope = cut.increment() ? SnapshotScope.CHANGES : SnapshotScope.WHOLE;
      model.limitTo(target);
    }
  }

  void onTick() {
    if (state instanceof CutState.Held && background.monitor().nowMillis() > deadline) {
      end(
          new CutState.Dropped(
              state.id(), "the servers did not reach the same batches in time", true));
    }
  }

  /** Takes the snapshot if the model has reached the target, and lets training go on. */
  void maybeSnapshot() {
    if (state == null || target == null || !model.applied().isAt(target)) {
      return;
    }
    long id = state.id();
    String into = folder;
    TrainingPosition position = model.applied().position();
    String name = model.shard().fileName();
    Shard.Snapshot snapshot = model.shard().snapshot(scope);
    lastSnapshot = id;
    end(new CutState.Writing(id));
    background.run(
        () -> {
          try (snapshot) {
            return background
                .disk()
                .write(into, name, out -> snapshot.writeTo(out, () -> beat(id)));
          }
        },
        part -> onWritten(new CutState.Written(id, part, position)),
        e -> onWritten(new CutState.Dropped(id, e.toString(), false)));
  }

  private TaskState.@Nullable Changes changes() {
    Shard shard = model.shard();
    return lastSnapshot == 0
        ? null
        : new TaskState.Changes(
            lastSnapshot, shard.bytes(SnapshotScope.CHANGES), shard.bytes(SnapshotScope.WHOLE));
  }

  private void beat(long id) throws InterruptedIOException {
    if (wanted.get() != id) {
      throw new InterruptedIOException("the checkpoint was called off");
    }
    background.monitor().markProgress();
  }

  private void onWritten(CutState outcome) {
    if (wanted.get() == outcome.id()) {
      state = outcome;
      onChange.run();
    }
  }

  private void end(@Nullable CutState next) {
    state = next;
    target = null;
    model.liftLimits();
  }
}
