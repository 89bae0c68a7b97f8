package io.weft.core.features;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.util.Base64;

/** Many numbers in a message. As text they would take thrice the bytes, and far more time. */
public record Packed(String base64) {
  public static final Packed NONE = new Packed("");

  public static Packed of(double... numbers) {
    ByteBuffer bytes = ByteBuffer.allocate(numbers.length * Double.BYTES);
    bytes.asDoubleBuffer().put(numbers);
    return new Packed(Base64.getEncoder().encodeToString(bytes.array()));
  }

  static Packed ofLongs(long[] numbers) {
    ByteBuffer bytes = ByteBuffer.allocate(numbers.length * Long.BYTES);
    bytes.asLongBuffer().put(numbers);
    return new Packed(Base64.getEncoder().encodeToString(bytes.array()));
  }

  LongBuffer unpackLongs() {
    return ByteBuffer.wrap(Base64.getDecoder().decode(base64)).asLongBuffer();
  }

  public double[] toArray() {
    DoubleBuffer all = unpack();
    double[] numbers = new double[all.remaining()];
    all.get(numbers);
    return numbers;
  }

  public DoubleBuffer unpack() {
    return ByteBuffer.wrap(Base64.getDecoder().decode(base64)).asDoubleBuffer();
  }
}
