package io.weft.core.net;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.util.Arrays;

/**
 * HMAC-SHA256, as in RFC 2104, on the JDK's SHA-256. The JDK's own {@code Mac} first loads four
 * security providers, which is a twentieth of the start of an agent or a task.
 */
final class Hmac {
  private static final int BLOCK_BYTES = 64;

  private Hmac() {}

  /** The key may have up to 64 bytes. */
  static byte[] sha256(byte[] key, byte[] message) {
    checkArgument(key.length <= BLOCK_BYTES, "The key is too long.");
    return hash(key, 0x5c, hash(key, 0x36, message));
  }

  private static byte[] hash(byte[] key, int pad, byte[] message) {
    byte[] block = Arrays.copyOf(key, BLOCK_BYTES);
    for (int i = 0; i < BLOCK_BYTES; i++) {
      block[i] = (byte) (block[i] ^ pad);
    }
    return Hashing.sha256().hashBytes(Bytes.concat(block, message)).asBytes();
  }
}
