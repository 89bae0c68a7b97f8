package io.weft.engine.aggregator;

import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import java.util.random.RandomGenerator;

/**
 * What the workers and the aggregator agree on in a pass: how numbers are packed into bytes, and
 * how random generators are seeded.
 */
public final class PassNumbers {
  /** Passed to {@link #random} in place of a lane, to get the generator for a merge. */
  static final int MERGE = -1;

  private PassNumbers() {}

  public static byte[] pack(double[] numbers) {
    ByteBuffer bytes =
        ByteBuffer.allocate(Math.multiplyExact(numbers.length, Double.BYTES))
            .order(ByteOrder.LITTLE_ENDIAN);
    bytes.asDoubleBuffer().put(numbers);
    return bytes.array();
  }

  public static double[] unpack(byte[] bytes) {
    double[] numbers = new double[bytes.length / Double.BYTES];
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer().get(numbers);
    return numbers;
  }

  /**
   * The generator for one lane in one round. It is a {@link Random}, whose sequence is the same in
   * every version of Java.
   */
  public static RandomGenerator random(long seed, int round, int lane) {
    return new Random(
        Hashing.murmur3_128().newHasher().putLong(seed).putInt(round).putInt(lane).hash().asLong());
  }
}
