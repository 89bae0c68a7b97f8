package io.weft.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.junit.Test;

/** Numbers in messages. */
public class HumanReadableTest {
  @Test
  public void countsAreGroupedAndAgreeWithTheirNoun() {
    assertThat(HumanReadable.count(0, "row")).isEqualTo("0 rows");
    assertThat(HumanReadable.count(1, "row")).isEqualTo("1 row");
    assertThat(HumanReadable.count(5_000_000_000L, "row")).isEqualTo("5,000,000,000 rows");
  }

  @Test
  public void timesTakeTheUnitThatReadsBest() {
    Map.of(
            0, "0 ms", 999, "999 ms", 1000, "1 s", 8240, "8.2 s", 90_000, "90 s", 120_000, "2 min",
            600_000, "10 min", 9_000_000, "2.5 h")
        .forEach(
            (millis, text) ->
                assertThat(HumanReadable.time(Duration.ofMillis(millis))).isEqualTo(text));
  }

  @Test
  public void sizesAreInPowersOf1024() {
    Map.of(
            0L,
            "0 B",
            1023L,
            "1023 B",
            1536L,
            "1.5 KB",
            512L << 20,
            "512 MB",
            4403L << 20,
            "4.3 GB",
            Long.MAX_VALUE,
            "8 EB")
        .forEach((bytes, text) -> assertThat(HumanReadable.size(bytes)).isEqualTo(text));
  }

  @Test
  public void theLocaleChangesNothing() {
    Locale before = Locale.getDefault(Locale.Category.FORMAT);
    Locale.setDefault(Locale.Category.FORMAT, Locale.GERMANY);
    try {
      assertThat(HumanReadable.number(32_561)).isEqualTo("32,561");
      assertThat(HumanReadable.size(1536)).isEqualTo("1.5 KB");
    } finally {
      Locale.setDefault(Locale.Category.FORMAT, before);
    }
  }
}
