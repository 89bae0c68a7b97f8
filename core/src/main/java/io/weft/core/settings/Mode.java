package io.weft.core.settings;

/** When the servers apply a batch. */
public enum Mode {
  /** On arrival. */
  ASYNC,
  /** In steps of one batch from each lane. */
  SYNC
}
