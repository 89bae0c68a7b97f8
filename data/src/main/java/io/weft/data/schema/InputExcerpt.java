package io.weft.data.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows input in a message: short, and with nothing that is invisible or steers a terminal. */
public final class InputExcerpt {
  private static final int MAX_BYTES = 40;

  private InputExcerpt() {}

  public static String of(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return of(bytes, 0, bytes.length);
  }

  /** A name, in quotes only where it could be misread without. */
  public static String name(String name) {
    String quoted = of(name);
    boolean isClear = !name.isEmpty() && !name.contains(",") && !name.endsWith(".");
    return isClear && quoted.equals('"' + name + '"') ? name : quoted;
  }

  /** The words " in column NAME" for a message, or nothing if there is no column. */
  static String inColumn(@Nullable String column) {
    return column == null ? "" : " in column " + name(column);
  }

  /**
   * Lists at most {@code most} names. A longer list is shortened to its first names and its last.
   */
  public static String names(List<String> names, int most) {
    List<String> shown =
        new ArrayList<>(names.stream().limit(most).map(InputExcerpt::name).toList());
    if (names.size() > most) {
      shown.set(most - 1, "... " + name(names.get(names.size() - 1)));
    }
    return String.join(", ", shown);
  }

  public static String of(byte[] bytes, int from, int to) {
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
      case '\n' -> "\\n";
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
