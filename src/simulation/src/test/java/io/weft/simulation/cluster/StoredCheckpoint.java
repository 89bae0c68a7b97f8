package io.weft.simulation.cluster;

import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.core.training.TrainingPosition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A committed checkpoint: the servers' real snapshot files, and the damage done to them since. */
public final class StoredCheckpoint {
  public static final String MANIFEST = "manifest.json";

  public final String path;
  public final long step;

  /** Null for a user's program. */
  public final TrainingPosition position;

  public final Map<String, byte[]> files;
  public final Set<String> damaged = new HashSet<>();

  /** What it adds to; null if it is whole. */
  final StoredCheckpoint base;

  StoredCheckpoint(
      String path,
      long step,
      TrainingPosition position,
      Map<String, byte[]> files,
      StoredCheckpoint base) {
    this.base = base;
    this.path = path;
    this.step = step;
    this.position = position;
    this.files = files;
  }

  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  public CheckpointRef ref() {
    return damaged.contains(MANIFEST)
        ? new CheckpointRef(path, 0, null)
        : new CheckpointRef(path, step, position);
  }

  /** From a whole checkpoint up to this one. */
  public List<StoredCheckpoint> chain() {
    List<StoredCheckpoint> chain = base == null ? new ArrayList<>() : base.chain();
    chain.add(this);
    return chain;
  }

  public boolean isRestorable() {
    return chain().stream().allMatch(link -> link.damaged.isEmpty());
  }
}
