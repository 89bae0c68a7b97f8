package io.weft.core;

/**
 * The parts of the generator SplitMix64. Stored keys, partitions and orders of rows depend on them.
 */
public final class SplitMix64 {
  public static final long GAMMA = 0x9e3779b97f4a7c15L;

  private SplitMix64() {}

  /** Its finalizer, which gives every value a different and unrelated one. */
  public static long mix(long value) {
    long z = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
    z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
    return z ^ (z >>> 31);
  }
}
