package io.weft.core;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Numbers as messages spell them, the same in every locale. */
public final class HumanReadable {
  private HumanReadable() {}

  /** Such as {@code 32,561}. */
  public static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  /** Such as {@code 1 worker} or {@code 3 workers}. */
  public static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
  }

  /** Such as {@code 420 ms}, {@code 8.2 s}, {@code 10 min} or {@code 1.5 h}. */
  public static String time(Duration time) {
    long millis = time.toMillis();
    if (millis < 1000) {
      return millis + " ms";
    }
    if (millis < 120_000) {
      return tenths(millis / 1e3) + " s";
    }
    return millis < 7_200_000 ? tenths(millis / 6e4) + " min" : tenths(millis / 3.6e6) + " h";
  }

  /**
   * Such as {@code 900 B}, {@code 512 MB} or {@code 4.3 GB}, in powers of 1,024 as YARN has them.
   */
  public static String size(long bytes) {
    String[] units = {"B", "KB", "MB", "GB", "TB", "PB", "EB"};
    int unit = (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10;
    return tenths(bytes / Math.pow(1024, unit)) + " " + units[unit];
  }

  /** Such as {@code loss 0.25, accuracy 0.9}, with up to six digits each. They must be finite. */
  public static String values(Map<String, Double> byName) {
    return byName.entrySet().stream()
        .map(
            value ->
                value.getKey()
                    + " "
                    + BigDecimal.valueOf(value.getValue()).round(new MathContext(6)))
        .collect(Collectors.joining(", "));
  }

  private static String tenths(double value) {
    return String.format(Locale.ROOT, "%.1f", value).replaceFirst("\\.0$", "");
  }
}
