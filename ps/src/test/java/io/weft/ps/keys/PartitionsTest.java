package io.weft.ps.keys;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.Table;
import io.weft.core.settings.Options;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.Test;

/** Workers route by key and servers hold runs of partitions: the two must agree. */
public class PartitionsTest {
  @Test
  public void forEveryServerCountEachKeyGoesToTheServerThatHoldsIt() {
    Map<Integer, Long> keyIn = new HashMap<>();
    LongStream.range(-10_000, 10_000).forEach(key -> keyIn.put(Partitions.of(key), key));
    assertThat(keyIn).hasSize(Partitions.COUNT);
    for (int count = 1; count <= Options.MAX_SERVERS; count++) {
      int servers = count;
      int[] holders =
          IntStream.range(0, servers)
              .flatMap(
                  server -> {
                    Partitions run = Partitions.ofServer(server, servers);
                    return IntStream.range(run.first(), run.end()).map(partition -> server);
                  })
              .toArray();
      int[] routes =
          IntStream.range(0, Partitions.COUNT)
              .map(partition -> Partitions.serverOf(keyIn.get(partition), servers))
              .toArray();
      assertThat(routes).as("%s servers", servers).isEqualTo(holders);
    }
  }

  @Test
  public void forEveryServerCountTheRunsAreEvenAndTileADenseTable() {
    for (int servers = 1; servers <= Options.MAX_SERVERS; servers++) {
      for (int width : new int[] {1, 1023, 1025, Table.MAX_DENSE_WIDTH}) {
        int partitions = 0;
        int numbers = 0;
        boolean tiled = true;
        for (int server = 0; server < servers; server++) {
          Partitions run = Partitions.ofServer(server, servers);
          tiled &= run.first() == partitions && run.denseStart(width) == numbers;
          tiled &= Math.abs(run.end() - run.first() - 1024.0 / servers) < 1;
          partitions = run.end();
          numbers += run.denseLength(width);
        }
        assertThat(List.of(tiled, partitions, numbers))
            .as("%s servers", servers)
            .isEqualTo(List.of(true, 1024, width));
      }
    }
  }

  @Test
  public void regularKeysSpreadEvenly() {
    for (int shift : new int[] {0, 10, 40}) {
      int[] keys = new int[8];
      for (long i = 0; i < 80_000; i++) {
        keys[Partitions.serverOf(i << shift, 8)]++;
      }
      assertThat(Arrays.stream(keys))
          .allSatisfy(count -> assertThat(count).isBetween(9500, 10_500));
    }
  }

  @Test
  public void theHashIsSplitMix64BecauseCheckpointsDependOnIt() {
    // That generator's first output from the seed 0.
    assertThat(Partitions.mix(0x9E3779B97F4A7C15L)).isEqualTo(0xE220A8397B1DCDAFL);
    assertThat(Partitions.of(0x9E3779B97F4A7C15L)).isEqualTo(0xE22 >> 2);
  }
}
