package io.weft.ps.table;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.weft.api.Table;
import io.weft.core.settings.OptimizerKind;
import io.weft.core.task.TaskThreads;
import io.weft.ps.keys.Partitions;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.Test;

/**
 * Large sparse tables against a map: while they grow, with keys that share a hash, and under a
 * snapshot.
 */
public class SparseRowsTest {
  private static final List<Table> TABLES = List.of(summed("narrow", 1), summed("wide", 9));

  private final Random random = new Random(1);
  private final Map<Long, Float> expected = new HashMap<>();
  private final Shard shard = newShard(3);
  private long steps;

  @Test
  public void smallKeysKeepTheirRowsWhenLargerOnesFollow() {
    for (long bound : new long[] {100, 5000, 200_000, 1 << 22, 1 << 23, Long.MAX_VALUE}) {
      for (int batch = 0; batch < 4; batch++) {
        push(pull(random.longs(12_000, 0, bound)));
      }
      assertHolds(shard, expected);
    }
  }

  @Test
  public void keysThatShareAHashHaveRowsOfTheirOwn() {
    Map<Integer, Long> byHash = new HashMap<>();
    LongStream.Builder firsts = LongStream.builder();
    LongStream.Builder seconds = LongStream.builder();
    for (long key = -1; key > -300_000; key--) {
      Long earlier = byHash.put(RowBlock.hash(key), key);
      if (earlier != null) {
        firsts.add(earlier);
        seconds.add(key);
      }
    }
    push(pull(firsts.build()));
    assertThat(expected).isNotEmpty();
    push(pull(seconds.build()));
    assertHolds(shard, expected);
  }

  @Test
  public void aPushReachesItsRowsHoweverTheTableHasGrownSinceItsPull() {
    push(pull(LongStream.range(-500, 0)));
    Parameters early = pull(LongStream.range(-1000, 0));
    push(pull(LongStream.range(-60_000, -750)));
    push(early);
    assertHolds(shard, expected);
  }

  @Test
  public void aPullLeavesNoTrace() {
    pull(LongStream.range(0, 1000));
    assertThat(shard.bytes(SnapshotScope.WHOLE)).isZero();
  }

  @Test
  public void aSnapshotHasTheRowsOfItsInstantThoughTheyChangeAsItIsWritten() throws IOException {
    push(pull(LongStream.range(0, 100_000)));
    Map<Long, Float> then = new HashMap<>(expected);
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (Shard.Snapshot snapshot = shard.snapshot(SnapshotScope.WHOLE)) {
      snapshot.writeTo(file, () -> push(pull(random.longs(30, 0, 120_000))));
    }
    Shard loaded = newShard(1);
    loaded.load(new ByteArrayInputStream(file.toByteArray()), () -> {});

    assertThat(expected.size()).isGreaterThan(then.size());
    expected.keySet().forEach(key -> then.putIfAbsent(key, 0f));
    assertHolds(loaded, then);
    assertHolds(shard, expected);
  }

  private Parameters pull(LongStream keys) {
    Parameters weights = shard.newParameters();
    keys.forEach(weights.keys()::add);
    shard.read(weights);
    assertThat(IntStream.range(0, weights.keys().size()))
        .allMatch(
            slot -> weights.values(0)[slot] == expected.getOrDefault(weights.keys().key(slot), 0f));
    return weights;
  }

  private void push(Parameters pulled) {
    for (int slot = 0; slot < pulled.keys().size(); slot++) {
      float change = random.nextInt(1, 100);
      expected.merge(pulled.keys().key(slot), change, Float::sum);
      pulled.values(0)[slot] = change;
      Arrays.fill(pulled.values(1), 9 * slot, 9 * slot + 9, -change);
    }
    shard.update(pulled, new Step(++steps, 1, 1));
  }

  private static void assertHolds(Shard shard, Map<Long, Float> rows) {
    Parameters weights = shard.newParameters();
    rows.keySet().forEach(weights.keys()::add);
    shard.read(weights);
    assertThat(
            Maps.filterEntries(
                rows,
                row -> {
                  int slot = weights.keys().find(row.getKey());
                  return weights.values(0)[slot] != row.getValue()
                      || weights.values(1)[9 * slot + 8] != -row.getValue();
                }))
        .as("the wrong rows")
        .isEmpty();
  }

  private static Shard newShard(int cores) {
    return new Shard(
        TABLES,
        Partitions.ALL,
        TestLearning.of(OptimizerKind.SGD, 1, 0, 0, 1),
        new TaskThreads(cores));
  }

  private static Table summed(String name, int width) {
    return Table.sparse(name, width).withUpdate(Table.Update.SUMMED);
  }
}
