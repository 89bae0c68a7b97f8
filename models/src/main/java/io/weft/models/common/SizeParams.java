package io.weft.models.common;

import io.weft.api.Setup;
import io.weft.api.Table;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the parameters that give a model its size. */
public final class SizeParams {
  private static final int MAX_LAYERS = 16;

  private SizeParams() {}

  /** A parameter from 1 to {@code most}. */
  public static int count(Setup setup, String name, int fallback, int most) {
    int count = setup.integer(name, fallback);
    if (count < 1 || count > most) {
      throw new IllegalArgumentException(
          "--param %s is %s. It must be from 1 to %s.".formatted(name, count, most));
    }
    return count;
  }

  /** The widths of the hidden layers. */
  public static int[] hidden(Setup setup, String fallback) {
    String text = setup.text("hidden", fallback);
    int[] widths =
        Stream.of(text.split(",", -1))
            .map(String::strip)
            .mapToInt(width -> width.matches("[0-9]{1,9}") ? Integer.parseInt(width) : 0)
            .toArray();
    if (widths.length > MAX_LAYERS
        || IntStream.of(widths).anyMatch(width -> width < 1 || width > Table.MAX_SPARSE_WIDTH)) {
      throw new IllegalArgumentException(
          "--param hidden is \"%s\". It must be up to %s widths from 1 to %s, such as 256,128."
              .formatted(text, MAX_LAYERS, Table.MAX_SPARSE_WIDTH));
    }
    return widths;
  }
}
