package io.weft.data.cache;

import static io.weft.core.SplitMix64.GAMMA;
import static io.weft.core.SplitMix64.mix;

/**
 * A Fisher-Yates shuffle drawn from SplitMix64, spelled out here so that no JVM can change it:
 * checkpoints hold positions in the orders that it gives.
 */
record Shuffle(long state) {

  /** An unrelated shuffle for each value of {@code part}. */
  Shuffle with(long part) {
    return new Shuffle(mix(mix(state + GAMMA) + part));
  }

  /** Shuffles the first {@code count} items; the same way on every call. */
  void apply(int[] items, int count) {
    long counter = state;
    for (int i = count - 1; i > 0; i--) {
      counter += GAMMA;
      int j = (int) ((mix(counter) >>> 1) % (i + 1));
      int item = items[i];
      items[i] = items[j];
      items[j] = item;
    }
  }
}
