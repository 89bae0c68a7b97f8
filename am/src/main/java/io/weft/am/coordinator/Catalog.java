package io.weft.am.coordinator;

import io.weft.core.Words;
import io.weft.core.status.JobEvent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The committed checkpoints that are not known to be damaged, newest first. */
final class Catalog {
  /** For the next one. */
  final CheckpointDeadline deadline;

  private final Context context;
  private final History history;
  private final List<CheckpointRef> intact;
  private final List<CheckpointRef> damaged = new ArrayList<>();

  Catalog(Context context, History history, List<CheckpointRef> newestFirst) {
    this.context = context;
    this.history = history;
    this.deadline = new CheckpointDeadline(context, history);
    this.intact = new ArrayList<>(newestFirst);
  }

  @Nullable CheckpointRef newest() {
    return intact.isEmpty() ? null : intact.get(0);
  }

  List<CheckpointRef> all() {
    return List.copyOf(intact);
  }

  void onCommitted(CheckpointRef checkpoint) {
    intact.add(0, checkpoint);
    history.note(
        JobEvent.Type.CHECKPOINT,
        null,
        checkpoint.step(),
        "Saved step %s as %s.".formatted(Words.number(checkpoint.step()), checkpoint.name()));
  }

  void onPruned(List<String> removed) {
    intact.removeIf(checkpoint -> removed.contains(checkpoint.path()));
  }

  /** Falls back aloud to the one before, or fails the job. */
  void onDamaged(CheckpointRef checkpoint, String why) {
    if (!intact.remove(checkpoint)) {
      return;
    }
    damaged.add(checkpoint);
    if (intact.isEmpty()) {
      context.fail(
          why + "\nNo checkpoint is intact. Put one back, or use --overwrite to start afresh.");
    } else {
      history.note(
          JobEvent.Type.WARNING, "%s Falling back to %s.".formatted(why, intact.get(0).name()));
    }
  }

  /** Every task has loaded this checkpoint, or has none. {@code again} if they had run before. */
  void onRestored(@Nullable CheckpointRef from, boolean again) {
    if (from != null) {
      history.note(
          JobEvent.Type.RESTORE,
          null,
          from.step(),
          "%s step %s, in %s."
              .formatted(
                  again ? "Rolled back to" : "Resumed from",
                  Words.number(from.step()),
                  from.path()));
    } else if (again) {
      history.note(
          JobEvent.Type.RESTORE, null, 0, "There is no checkpoint yet, so training starts over.");
    }
    // Only now that an older one has proved intact, or the next submission would start afresh.
    damaged.forEach(each -> context.emit(new Action.SetAside(each.path())));
    damaged.clear();
  }
}
