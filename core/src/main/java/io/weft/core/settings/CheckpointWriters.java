package io.weft.core.settings;

/** Which ranks of a user's own program write its checkpoints. */
public enum CheckpointWriters {
  RANK0,
  ALL
}
