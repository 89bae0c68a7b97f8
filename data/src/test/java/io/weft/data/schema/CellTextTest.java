package io.weft.data.schema;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Doubles;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import org.junit.Test;

/** The quick ways of reading a cell's text, against the libraries'. */
public class CellTextTest {
  private final Random random = new Random(1);

  @Test
  public void aCategorysHashIsGuavas() {
    for (int round = 0; round < 5000; round++) {
      byte[] bytes = new byte[random.nextInt(1, 60)];
      random.nextBytes(bytes);
      int from = random.nextInt(bytes.length);
      int to = random.nextInt(from, bytes.length + 1);
      assertThat(Murmur3.hash(bytes, from, to, round))
          .isEqualTo(Hashing.murmur3_128(round).hashBytes(bytes, from, to - from).asLong());
    }
  }

  @Test
  public void aShortNumberIsJavasToTheLastBit() {
    String characters = "01234567890123456789..--+e:/";
    for (int round = 0; round < 50_000; round++) {
      StringBuilder text = new StringBuilder();
      random
          .ints(random.nextInt(11), 0, characters.length())
          .forEach(at -> text.append(characters.charAt(at)));
      // Digits lie on both sides, and sometimes the array ends soon.
      byte[] bytes = ("7" + text + "7".repeat(random.nextInt(9))).getBytes(StandardCharsets.UTF_8);
      Double number = Doubles.tryParse(text.toString());
      assertThat(Double.toString(Decimal.parseDouble(bytes, 1, 1 + text.length())))
          .as("%s", text)
          .isEqualTo(number == null ? "NaN" : number.toString());
      assertThat(Float.toString(Decimal.parse(bytes, 1, 1 + text.length())))
          .as("%s", text)
          .isEqualTo(number == null ? "NaN" : Float.valueOf(text.toString()).toString());
    }
  }

  @Test
  public void aWholeNumberIsItsOwnKey() {
    for (long number : new long[] {0, 7, -7, 99_999_999, -9_999_999, 100_000_000, Long.MIN_VALUE}) {
      assertThat(KeyScheme.NAME.ofCategory(0, Long.toString(number))).isEqualTo(number);
    }
  }
}
