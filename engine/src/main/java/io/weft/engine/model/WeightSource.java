package io.weft.engine.model;

import io.weft.api.Values;
import io.weft.engine.input.LaneBatch;

/** Where a batch's weights come from when it is scored. For one thread. */
public interface WeightSource {
  /**
   * The weights for a batch's keys, with zeros for a key that the model lacks. The result is valid
   * until the next call.
   */
  Values of(LaneBatch batch);
}
