package io.weft.data.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Doubles;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The values that {@code --missing} names. */
final class MissingValues {
  private final byte[][] texts;
  private final double[] numbers;

  MissingValues(List<String> words) {
    texts = words.stream().map(word -> word.getBytes(UTF_8)).toArray(byte[][]::new);
    numbers =
        words.stream()
            .map(
                word ->
                    Decimal.isInfinity(word) ? word.replaceFirst("(?i)inf.*", "Infinity") : word)
            .map(Doubles::tryParse)
            .filter(Objects::nonNull)
            .mapToDouble(Double::doubleValue)
            .toArray();
  }

  boolean hasText(byte[] bytes, int from, int to) {
    for (byte[] text : texts) {
      if (Arrays.equals(bytes, from, to, text, 0, text.length)) {
        return true;
      }
    }
    return false;
  }

  /** A number that {@code wasFloat} is compared with the float nearest to each of these. */
  boolean hasNumber(double number, boolean wasFloat) {
    for (double named : numbers) {
      if (number == (wasFloat ? (float) named : named)) {
        return true;
      }
    }
    return false;
  }
}
