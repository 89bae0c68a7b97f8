package io.weft.data.schema;

/**
 * The first 64 bits of MurmurHash3's x64 128-bit form. Guava gives the same, but allocates for each
 * call, which takes several times as long as hashing a short cell.
 */
final class Murmur3 {
  private static final long C1 = 0x87c37b91114253d5L;
  private static final long C2 = 0x4cf5ad432745937fL;
  private static final int BLOCK_BYTES = 16;

  private Murmur3() {}

  static long hash(byte[] bytes, int from, int to, int seed) {
    long low = seed;
    long high = seed;
    int at = from;
    for (; to - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
      low = (Long.rotateLeft(low ^ mixLow(Swar.at(bytes, at)), 27) + high) * 5 + 0x52dce729;
      high =
          (Long.rotateLeft(high ^ mixHigh(Swar.at(bytes, at + Long.BYTES)), 31) + low) * 5
              + 0x38495ab5;
    }
    low ^= mixLow(Swar.within(bytes, at, to)) ^ (to - from);
    high ^= mixHigh(Swar.within(bytes, at + Long.BYTES, to)) ^ (to - from);
    return finish(low + high) + finish(low + 2 * high);
  }

  private static long mixLow(long word) {
    return Long.rotateLeft(word * C1, 31) * C2;
  }

  private static long mixHigh(long word) {
    return Long.rotateLeft(word * C2, 33) * C1;
  }

  private static long finish(long half) {
    long mixed = (half ^ half >>> 33) * 0xff51afd7ed558ccdL;
    mixed = (mixed ^ mixed >>> 33) * 0xc4ceb9fe1a85ec53L;
    return mixed ^ mixed >>> 33;
  }
}
