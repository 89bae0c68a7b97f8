package io.weft.data;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Shows input in a message: short, and with nothing that is invisible or steers a terminal. */
final class Quote {
  private static final int MAX_BYTES = 40;

  private Quote() {}

  static String of(byte[] bytes, int from, int to) {
    StringBuilder quote = new StringBuilder("\"");
    new String(bytes, from, Math.min(to - from, MAX_BYTES), UTF_8)
        .codePoints()
        .forEach(c -> quote.append(escape(c)));
    return quote.append(to - from > MAX_BYTES ? "...\"" : "\"").toString();
  }

  private static String escape(int c) {
    return switch (c) {
      case ' ' -> " ";
      case '\t' -> "\\t";
      case '\r' -> "\\r";
      case '"' -> "\\\"";
      case '\\' -> "\\\\";
      default ->
          Character.isISOControl(c)
                  || Character.isSpaceChar(c)
                  || Character.getType(c) == Character.FORMAT
              ? String.format("\\u%04x", c)
              : Character.toString(c);
    };
  }
}
