package io.weft.ps.keys;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Longs;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.Test;

public class KeyNumbererTest {
  @Test
  public void everyKeyGetsTheOneSlotThatHoldsIt() {
    Random random = new Random(1);
    KeyNumberer numberer = new KeyNumberer();
    KeyIndex target = new KeyIndex();
    for (int round = 0; round < 400; round++) {
      long bound = 1L << random.nextInt(1, round % 2 == 0 ? 18 : 63);
      long origin = round % 7 == 0 ? -bound : 0;
      List<KeyNumberer.Keys> parts =
          Stream.generate(
                  () -> part(random.longs(random.nextInt(1, 1500), origin, bound).toArray()))
              .limit(random.nextInt(4))
              .toList();
      numberer.number(parts, target);

      Set<Long> distinct = new HashSet<>();
      for (KeyNumberer.Keys part : parts) {
        long[] keys = Arrays.copyOfRange(part.array(), 1, part.array().length);
        assertThat(Arrays.stream(part.slots()).mapToLong(target::key).toArray()).isEqualTo(keys);
        assertThat(Arrays.stream(keys).mapToInt(target::find).toArray()).isEqualTo(part.slots());
        distinct.addAll(Longs.asList(keys));
      }
      assertThat(target.size()).isEqualTo(distinct.size());
    }
  }

  @Test
  public void theSlotsDoNotDependOnEarlierBatches() {
    KeyNumberer used = new KeyNumberer();
    used.number(List.of(part(new Random(1).longs(50_000, 0, 1 << 20).toArray())), new KeyIndex());
    for (long[] keys : List.of(new long[] {-1, 9, 3, 9, 0}, new long[] {-1, 900_000, 3, 7})) {
      KeyNumberer.Keys first = part(keys);
      KeyNumberer.Keys second = part(keys);
      new KeyNumberer().number(List.of(first), new KeyIndex());
      used.number(List.of(second), new KeyIndex());
      assertThat(second.slots()).isEqualTo(first.slots());
    }
  }

  /** All keys but the first. */
  private static KeyNumberer.Keys part(long[] keys) {
    return new KeyNumberer.Keys(keys, 1, keys.length - 1, new int[keys.length - 1]);
  }
}
