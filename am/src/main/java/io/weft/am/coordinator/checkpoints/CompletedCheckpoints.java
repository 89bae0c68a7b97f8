package io.weft.am.coordinator.checkpoints;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.core.HumanReadable;
import io.weft.core.status.JobEvent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The committed checkpoints that are not known to be damaged, newest first. */
public final class CompletedCheckpoints {
  /** For the next one. */
  public final CheckpointDeadline deadline;

  private final CoordinatorContext context;
  private final EventLog eventLog;
  private final List<CheckpointRef> intact;
  private final List<CheckpointRef> damaged = new ArrayList<>();

  public CompletedCheckpoints(
      CoordinatorContext context, EventLog eventLog, List<CheckpointRef> newestFirst) {
    this.context = context;
    this.eventLog = eventLog;
    this.deadline = new CheckpointDeadline(context, eventLog);
    this.intact = new ArrayList<>(newestFirst);
  }

  public @Nullable CheckpointRef newest() {
    return intact.isEmpty() ? null : intact.get(0);
  }

  public List<CheckpointRef> all() {
    return List.copyOf(intact);
  }

  public void onCommitted(CheckpointRef checkpoint) {
    intact.add(0, checkpoint);
    eventLog.note(
        JobEvent.Type.CHECKPOINT,
        null,
        checkpoint.step(),
        "Saved step %s as %s."
            .formatted(HumanReadable.number(checkpoint.step()), checkpoint.name()));
  }

  public void onPruned(List<String> removed) {
    intact.removeIf(checkpoint -> removed.contains(checkpoint.path()));
  }

  /** Falls back aloud to the one before, or fails the job. */
  public void onDamaged(CheckpointRef checkpoint, String why) {
    if (!intact.remove(checkpoint)) {
      return;
    }
    damaged.add(checkpoint);
    if (intact.isEmpty()) {
      context.fail(
          why + "\nNo checkpoint is intact. Put one back, or use --overwrite to start afresh.");
    } else {
      eventLog.note(
          JobEvent.Type.WARNING, "%s Falling back to %s.".formatted(why, intact.get(0).name()));
    }
  }

  /** Every task has loaded this checkpoint, or has none. {@code again} if they had run before. */
  public void onRestored(@Nullable CheckpointRef from, boolean again) {
    if (from != null) {
      eventLog.note(
          JobEvent.Type.RESTORE,
          null,
          from.step(),
          "%s step %s, in %s."
              .formatted(
                  again ? "Rolled back to" : "Resumed from",
                  HumanReadable.number(from.step()),
                  from.path()));
    } else if (again) {
      eventLog.note(
          JobEvent.Type.RESTORE, null, 0, "There is no checkpoint yet, so training starts over.");
    }
    // Only now that an older one has proved intact, or the next submission would start afresh.
    damaged.forEach(each -> context.emit(new Action.SetAside(each.path())));
    damaged.clear();
  }
}
