package io.weft.ps.keys;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.Test;

/** The index against a HashMap. */
public class KeyIndexTest {
  @Test
  public void anyRunOfCallsAgreesWithAHashMap() {
    for (int seed = 0; seed < 10; seed++) {
      Random random = new Random(seed);
      KeyIndex index = new KeyIndex();
      Map<Long, Integer> slots = new HashMap<>();
      for (int call = 0; call < 10_000; call++) {
        long key = key(random);
        int dice = random.nextInt(1 << (4 + seed));
        if (dice == 0) {
          index.clear();
          slots.clear();
        } else if (dice == 1) {
          long[] keys =
              LongStream.generate(() -> key(random))
                  .limit(random.nextInt(8 << seed))
                  .distinct()
                  .toArray();
          index.set(LongBuffer.wrap(keys), keys.length);
          slots.clear();
          Arrays.stream(keys).forEach(each -> slots.put(each, slots.size()));
        } else if (random.nextBoolean()) {
          assertThat(index.find(key)).as("seed %s", seed).isEqualTo(slots.getOrDefault(key, -1));
        } else {
          slots.putIfAbsent(key, slots.size());
          assertThat(index.add(key)).as("seed %s", seed).isEqualTo(slots.get(key));
        }
      }
      assertThat(index.size()).isEqualTo(slots.size());
      slots.forEach((key, slot) -> assertThat(index.key(slot)).isEqualTo(key));
    }
  }

  @Test
  public void aViewIsNotDisturbedByGrowth() {
    KeyIndex index = new KeyIndex();
    index.add(Long.MIN_VALUE);
    index.add(0);
    LongBuffer view = index.view();
    LongStream.range(0, 1000).forEach(index::add);
    assertThat(view).isEqualTo(LongBuffer.wrap(new long[] {Long.MIN_VALUE, 0}));
  }

  /** Few enough to repeat, with zero, negatives, and keys that differ in high bits alone. */
  private static long key(Random random) {
    return (long) random.nextInt(-1000, 1000) << (27 * random.nextInt(3));
  }
}
