package io.weft.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.io.ByteArrayOutputStream;

/**
 * Holds a word of a command line in a string from which its bytes can be had back exactly. Valid
 * UTF-8 is decoded as usual. Otherwise each byte past ASCII becomes a character of Unicode's
 * private use area.
 */
public final class RawText {
  private static final char FIRST_STAND_IN = '\uf700';

  private RawText() {}

  public static String of(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    if (Utf8.isWellFormed(bytes) && text.chars().noneMatch(RawText::isStandIn)) {
      return text;
    }
    StringBuilder raw = new StringBuilder();
    for (byte b : bytes) {
      raw.append((char) (b < 0 ? FIRST_STAND_IN + (b & 0xff) : b));
    }
    return raw.toString();
  }

  public static byte[] bytesOf(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    text.codePoints()
        .forEach(
            c ->
                bytes.writeBytes(
                    isStandIn(c) ? new byte[] {(byte) c} : Character.toString(c).getBytes(UTF_8)));
    return bytes.toByteArray();
  }

  private static boolean isStandIn(int c) {
    return c >= FIRST_STAND_IN + 0x80 && c <= FIRST_STAND_IN + 0xff;
  }
}
