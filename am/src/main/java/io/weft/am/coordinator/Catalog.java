package io.weft.am.coordinator;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The committed checkpoints that are not known to be damaged, newest first. */
final class Catalog {
  private final List<CheckpointRef> whole;
  private final List<CheckpointRef> damaged = new ArrayList<>();
  private final int kept;

  Catalog(List<CheckpointRef> newestFirst, int kept) {
    this.whole = new ArrayList<>(newestFirst);
    this.kept = kept;
  }

  @Nullable CheckpointRef newest() {
    return whole.isEmpty() ? null : whole.get(0);
  }

  void onCommitted(CheckpointRef checkpoint) {
    whole.add(0, checkpoint);
  }

  void onPruned() {
    whole.subList(Math.min(kept, whole.size()), whole.size()).clear();
  }

  void onDamaged(CheckpointRef checkpoint) {
    whole.remove(checkpoint);
    damaged.add(checkpoint);
  }

  /** Those found damaged since the last call. */
  List<CheckpointRef> takeDamaged() {
    List<CheckpointRef> taken = List.copyOf(damaged);
    damaged.clear();
    return taken;
  }
}
