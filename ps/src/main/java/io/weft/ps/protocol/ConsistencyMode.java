package io.weft.ps.protocol;

import io.weft.core.settings.Mode;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;

/** How batches are grouped into updates: {@code --mode} and {@code --quorum} together. */
public enum ConsistencyMode {
  /** Each batch is an update. */
  ASYNC,
  /** An update is one batch from every lane. */
  SYNC,
  /** An update is one batch from each of the lanes that arrived first. */
  QUORUM;

  public static ConsistencyMode of(Settings settings) {
    if (settings.get(Options.MODE) == Mode.ASYNC) {
      return ASYNC;
    }
    return settings.get(Options.QUORUM) < 1 ? QUORUM : SYNC;
  }
}
