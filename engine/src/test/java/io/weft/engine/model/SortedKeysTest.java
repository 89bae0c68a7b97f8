package io.weft.engine.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.ps.keys.KeyIndex;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class SortedKeysTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void agreesWithABinarySearchHoweverTheKeysAreSpread() throws IOException {
    Random random = new Random(1);
    List<LongSupplier> spreads =
        List.of(
            random::nextLong,
            () -> random.nextInt(3000),
            () -> random.nextInt(-50, 50) * (1L << 57),
            () -> random.nextLong() >> random.nextInt(64),
            () -> random.nextBoolean() ? Long.MIN_VALUE : Long.MAX_VALUE);
    for (LongSupplier spread : spreads) {
      for (int count : new int[] {0, 1, 2, 2000}) {
        long[] saved = LongStream.generate(spread).limit(count).distinct().sorted().toArray();
        for (int asked : new int[] {3, 1000}) {
          KeyIndex wanted = new KeyIndex();
          LongStream.concat(
                  Arrays.stream(saved).limit(asked), LongStream.generate(spread).limit(asked))
              .forEach(wanted::add);
          random.longs(asked).forEach(wanted::add);
          long[] rows = new long[wanted.size()];
          open(saved).find(wanted, rows, new long[rows.length]);
          assertThat(rows)
              .isEqualTo(
                  IntStream.range(0, rows.length)
                      .mapToLong(
                          slot ->
                              Math.max(
                                  SortedKeys.ABSENT, Arrays.binarySearch(saved, wanted.key(slot))))
                      .toArray());
        }
      }
    }
  }

  private SortedKeys open(long[] keys) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(keys.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asLongBuffer().put(keys);
    return new SortedKeys(
        Files.write(folder.newFile().toPath(), bytes.array()), new Tensor(0, bytes.capacity()), 1);
  }
}
