package io.weft.core.settings;

/** Which ranks of a user's own program write its checkpoints. */
public enum Writers {
  RANK0,
  ALL
}
