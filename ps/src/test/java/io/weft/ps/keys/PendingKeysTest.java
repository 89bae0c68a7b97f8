package io.weft.ps.keys;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.Test;

public class PendingKeysTest {
  private final PendingKeys pending = new PendingKeys();

  @Test
  public void itCountsAsAMapDoesInAFewBytesForAKey() {
    Random random = new Random(1);
    Multiset<Long> expected = HashMultiset.create();
    for (int i = 0; i < 400_000; i++) {
      long key = i % 2 == 0 ? random.nextInt(50_000) : random.nextLong();
      expected.add(key, 1 + i % 3);
      pending.add(key, 1 + i % 3);
    }

    assertThat(expected.elementSet()).allMatch(key -> pending.count(key) == expected.count(key));
    assertThat(pending.count(-7)).isZero();
    assertThat(
            IntStream.range(0, Partitions.COUNT)
                .map(partition -> pending.cells(partition).length * Long.BYTES)
                .sum())
        .isLessThan(14 * expected.elementSet().size());
  }

  @Test
  public void aCountStopsAtItsLargestValue() {
    pending.add(0, 1000);
    pending.add(0, 1 << 20);

    assertThat(pending.count(0)).isEqualTo(1023);
  }

  @Test
  public void whatIsFrozenDoesNotChangeAndAnIncrementHasOnlyChangedPartitions() {
    LongStream.range(0, 5000).forEach(key -> pending.add(key, 1));
    long[][] whole = pending.freeze(false);
    pending.add(17, 1);
    long[][] changes = pending.freeze(true);

    assertThat(Arrays.stream(whole).flatMapToLong(Arrays::stream).map(PendingKeys::countIn).sum())
        .isEqualTo(5000);
    assertThat(
            IntStream.range(0, Partitions.COUNT).filter(partition -> changes[partition].length > 0))
        .containsExactly(Partitions.of(17));
    assertThat(pending.count(17)).isEqualTo(2);
  }
}
