package io.weft.core.settings;

import com.google.common.base.Ascii;
import com.google.common.base.Joiner;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The kinds of value that options take. A refusal's message completes "It must be ...". */
final class Parsers {
  private static final int MIN_MEGABYTES = 512;
  private static final Pattern SIZE = Pattern.compile("(\\d{1,7}(?:\\.\\d+)?) ?([mg])(?:i?b)?");
  private static final Pattern TIME = Pattern.compile("(\\d{1,9}(?:\\.\\d+)?) ?(ms|s|m|h|d)");

  private Parsers() {}

  static String text(String text) {
    return require(!text.isBlank(), text.strip(), "some text");
  }

  /**
   * Parses the path of a folder on the nodes. Few characters are allowed, because YARN writes the
   * path into a shell script without escaping it.
   */
  static String folderOnNodes(String text) {
    String path = text.strip().replaceFirst("^(\\./+)+", "");
    return require(
        path.matches("[\\p{L}\\w./+=@,~ ()-]+"),
        path,
        "a path of letters, digits, spaces and . _ - + /");
  }

  static boolean bool(String text) {
    String word = word(text);
    return require(word.equals("true") || word.equals("false"), word, "true or false")
        .equals("true");
  }

  static long whole(String text) {
    Long value = Longs.tryParse(text.strip());
    if (value == null) {
      throw new IllegalArgumentException("a whole number");
    }
    return value;
  }

  static Function<String, Integer> integer(int min, int max) {
    return text -> {
      Long value = Longs.tryParse(text.strip());
      if (value == null || value < min || value > max) {
        throw new IllegalArgumentException("a whole number from " + min + " to " + max);
      }
      return value.intValue();
    };
  }

  static double positive(String text) {
    // The servers compute in floats, and FTRL divides by the learning rate.
    return number(text, value -> (float) value > 0, "a number above 0");
  }

  static double notNegative(String text) {
    return number(text, value -> value >= 0, "a number, 0 or more");
  }

  static double share(String text) {
    return number(text, value -> value > 0 && value <= 1, "a number above 0 and at most 1");
  }

  static int megabytes(String text) {
    String allowed =
        "a size with its unit, such as 4g or 1536m, and at least " + MIN_MEGABYTES + "m";
    Matcher size = SIZE.matcher(word(text));
    require(size.matches(), text, allowed);
    double value = Double.parseDouble(size.group(1)) * (size.group(2).equals("g") ? 1024 : 1);
    require(value <= Integer.MAX_VALUE, text, "a size below 2097152g");
    return require(value >= MIN_MEGABYTES, (int) value, allowed);
  }

  static Duration duration(String text) {
    String allowed = "a time above zero with its unit, such as 500ms, 30s, 10m or 2h";
    Matcher time = TIME.matcher(word(text));
    require(time.matches(), text, allowed);
    long unit =
        switch (time.group(2)) {
          case "ms" -> 1;
          case "s" -> 1000;
          case "m" -> 60_000;
          case "h" -> 3_600_000;
          default -> 86_400_000;
        };
    long millis = Math.round(Double.parseDouble(time.group(1)) * unit);
    return require(millis > 0, Duration.ofMillis(millis), allowed);
  }

  /** Splits at commas, except those inside a glob's braces. */
  static List<String> list(String text) {
    List<String> items = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      depth += c == '{' ? 1 : c == '}' ? -1 : 0;
      if (c == ',' && depth <= 0) {
        items.add(text.substring(start, i));
        start = i + 1;
      }
    }
    items.add(text.substring(start));
    return items.stream().map(String::strip).filter(item -> !item.isEmpty()).toList();
  }

  static <E extends Enum<E>> Function<String, E> choice(Class<E> type) {
    return choice(List.of(type.getEnumConstants()));
  }

  /** One of some values, each of which a user names by its {@code toString}, in any case. */
  static <T> Function<String, T> choice(List<T> choices) {
    return text ->
        choices.stream()
            .filter(choice -> word(choice.toString()).equals(word(text)))
            .findAny()
            .orElseThrow(() -> new IllegalArgumentException(word(Joiner.on(" or ").join(choices))));
  }

  private static double number(String text, DoublePredicate fits, String allowed) {
    Double value = Doubles.tryParse(text.strip());
    if (value == null || !Float.isFinite(value.floatValue()) || !fits.test(value)) {
      throw new IllegalArgumentException(allowed);
    }
    // Turns -0 into 0, which a fingerprint would otherwise tell apart.
    return value + 0.0;
  }

  private static String word(String text) {
    return Ascii.toLowerCase(text.strip());
  }

  private static <T> T require(boolean holds, T value, String allowed) {
    if (!holds) {
      throw new IllegalArgumentException(allowed);
    }
    return value;
  }
}
