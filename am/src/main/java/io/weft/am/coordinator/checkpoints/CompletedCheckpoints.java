package io.weft.am.coordinator.checkpoints;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.status.JobEvent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The committed checkpoints that are not known to be damaged, newest first. */
public final class CompletedCheckpoints {
  private final CoordinatorContext context;
  private final List<CheckpointRef> intact;

  /** Found damaged, and not yet set aside. */
  private final List<CheckpointRef> damaged = new ArrayList<>();

  CompletedCheckpoints(CoordinatorContext context, List<CheckpointRef> newestFirst) {
    this.context = context;
    this.intact = new ArrayList<>(newestFirst);
  }

  public @Nullable CheckpointRef newest() {
    return intact.isEmpty() ? null : intact.get(0);
  }

  public List<CheckpointRef> all() {
    return List.copyOf(intact);
  }

  /** Warns and falls back to the checkpoint before, or fails the job if there is none. */
  public void onDamaged(CheckpointRef checkpoint, String why) {
    if (!intact.remove(checkpoint)) {
      return;
    }
    damaged.add(checkpoint);
    if (intact.isEmpty()) {
      context.fail(
          "%s\nNo checkpoint is intact. Put one back, or use --overwrite to start afresh.", why);
    } else {
      context.warn("%s Falling back to %s.", why, intact.get(0).name());
    }
  }

  /**
   * Called when every task has loaded the checkpoint {@code from}, or has started without one if
   * that is null. {@code again} is true if the tasks had run before, which makes this a rollback.
   */
  public void onRestored(@Nullable CheckpointRef from, boolean again) {
    if (from != null) {
      String verb = again ? "Rolled back to" : "Resumed from";
      String message = "%s %s, in %s.".formatted(verb, context.spellStep(from.step()), from.path());
      context.events().add(JobEvent.Type.RESTORE, null, from.step(), message);
    } else if (again) {
      String message = "There is no checkpoint yet, so training starts over.";
      context.events().add(JobEvent.Type.RESTORE, null, 0, message);
    }
    // Damaged checkpoints are set aside only now that an older one has proved intact. If all were
    // set aside, the next submission would find none and start afresh.
    for (CheckpointRef each : damaged) {
      context.log("Setting %s aside, because it is damaged.", each.path());
      context.emit(new Action.SetAside(each.path()));
    }
    damaged.clear();
  }

  void onCommitted(CheckpointRef saved) {
    intact.add(0, saved);
    String message = "Saved %s as %s.".formatted(context.spellStep(saved.step()), saved.name());
    context.events().add(JobEvent.Type.CHECKPOINT, null, saved.step(), message);
  }

  void onPruned(List<String> removed) {
    removed.forEach(path -> context.log("Removed %s, as beyond --checkpoints-kept.", path));
    intact.removeIf(checkpoint -> removed.contains(checkpoint.path()));
  }
}
