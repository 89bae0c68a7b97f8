package io.weft.simulation;

import io.weft.am.coordinator.CheckpointRef;
import io.weft.core.control.Tally;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** A committed checkpoint: the servers' real snapshot files, and the damage done to them since. */
final class StoredCheckpoint {
  static final String MANIFEST = "manifest.json";

  final String path;
  final Tally tally;
  final Map<String, byte[]> files;
  final Set<String> damaged = new HashSet<>();

  StoredCheckpoint(String path, Tally tally, Map<String, byte[]> files) {
    this.path = path;
    this.tally = tally;
    this.files = files;
  }

  String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  CheckpointRef ref() {
    return new CheckpointRef(path, damaged.contains(MANIFEST) ? null : tally);
  }
}
