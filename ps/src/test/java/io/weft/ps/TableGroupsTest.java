package io.weft.ps;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.Table;
import io.weft.core.training.Schedule;
import io.weft.ps.ServerFixture.Client;
import io.weft.ps.keys.Partitions;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.Parameters;
import java.util.List;
import java.util.function.LongToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** Tables that different columns feed, on one server and on several. */
@RunWith(Parameterized.class)
public class TableGroupsTest {
  private static final int USERS = 0;
  private static final int ADS = 1;
  private static final int KEYS = 60;

  /** Each table holds the sum of its gradients. The first and the last are one group. */
  private static final List<Table> TABLES =
      Stream.of(
              Table.sparse("user", 2).fedBy(List.of("user", "city")),
              Table.dense("bias", 5),
              Table.sparse("ad", 3).fedBy(List.of("ad")),
              Table.sparse("userBias", 1).fedBy(List.of("city", "user")))
          .map(table -> table.withUpdate(Table.Update.SUMMED))
          .toList();

  @Parameterized.Parameter public int servers;

  @Parameterized.Parameters(name = "{0} servers")
  public static List<Integer> serverCounts() {
    return List.of(1, 3);
  }

  @Test
  public void aTableGetsRowsOnlyForTheKeysOfItsOwnGroup() {
    Client worker = fixture("async", 1).claim(1, 0);
    worker.push(0, 0, 1, gradient(1, 0, 20, 10, 50));

    assertSums(read(worker, WireFormat.LATEST), 1, key -> in(key, 0, 20), key -> in(key, 10, 50));
  }

  @Test
  public void aGroupMayHaveNoKeysInABatch() {
    Client worker = fixture("sync", 1).claim(1, 0);
    worker.push(0, 0, 1, gradient(1, 0, 0, 0, 30));
    worker.push(0, 1, 1, gradient(2, 5, 6, 0, 0));

    assertSums(read(worker, 2), 3, key -> 2 * in(key, 5, 6), key -> in(key, 0, 30));
  }

  @Test
  public void aSyncStepSumsTheLanesWithinEachGroup() {
    Client worker = fixture("sync", 2).claim(1, 0, 1);
    worker.push(0, 0, 1, gradient(1, 0, 20, 30, 40));
    worker.push(1, 0, 1, gradient(2, 10, 50, 15, 35));

    assertSums(
        read(worker, 1),
        3,
        key -> in(key, 0, 20) + 2 * in(key, 10, 50),
        key -> in(key, 30, 40) + 2 * in(key, 15, 35));
  }

  @Test
  public void theStepBeforeTheNewestCanBeReadInEachGroup() {
    Client worker = fixture("sync", 1).claim(1, 0);
    worker.push(0, 0, 1, gradient(1, 0, 20, 30, 40));
    worker.push(0, 1, 1, gradient(2, 10, 50, 15, 35));

    assertSums(read(worker, 1), 1, key -> in(key, 0, 20), key -> in(key, 30, 40));
    assertSums(
        read(worker, 2),
        3,
        key -> in(key, 0, 20) + 2 * in(key, 10, 50),
        key -> in(key, 30, 40) + 2 * in(key, 15, 35));
  }

  private ServerFixture fixture(String mode, int lanes) {
    return new ServerFixture(
            TABLES, servers, ServerFixture.settings(mode, 1), new Schedule(lanes, 1, 4, 1000))
        .serving();
  }

  /** A gradient for two ranges of keys: {@code factor} times each number's {@link #mark}. */
  private static Parameters gradient(float factor, int fromUser, int toUser, int fromAd, int toAd) {
    Parameters numbers = new Parameters(TABLES, Partitions.ALL);
    assertThat(numbers.groups()).isEqualTo(2);
    LongStream.range(fromUser, toUser).forEach(numbers.keys(USERS)::add);
    LongStream.range(fromAd, toAd)
        .map(key -> fromAd + toAd - 1 - key)
        .forEach(numbers.keys(ADS)::add);
    numbers.fit();
    for (int table = 0; table < TABLES.size(); table++) {
      for (int i = 0; i < numbers.length(table); i++) {
        numbers.values(table)[i] = factor * mark(numbers, table, i);
      }
    }
    return numbers;
  }

  private static Parameters read(Client worker, long step) {
    return worker.pull(step, gradient(Float.NaN, 0, KEYS, 0, KEYS));
  }

  /** Checks the sum of the factors that each number has been given. */
  private static void assertSums(
      Parameters weights, double dense, LongToDoubleFunction users, LongToDoubleFunction ads) {
    List<LongToDoubleFunction> sums = List.of(users, key -> dense, ads, users);
    for (int table = 0; table < TABLES.size(); table++) {
      for (int i = 0; i < weights.length(table); i++) {
        long key = keyOf(weights, table, i);
        assertThat(weights.values(table)[i])
            .as("%s, key %s", TABLES.get(table), key)
            .isEqualTo((float) sums.get(table).applyAsDouble(key) * mark(weights, table, i));
      }
    }
  }

  /** Differs for every table, key and column, so that a number in the wrong place is noticed. */
  private static float mark(Parameters numbers, int table, int index) {
    return 1 + 1000 * table + 10 * keyOf(numbers, table, index) + index % TABLES.get(table).width();
  }

  private static long keyOf(Parameters numbers, int table, int index) {
    Table spec = TABLES.get(table);
    return spec.isSparse() ? numbers.keysOf(table).key(index / spec.width()) : 0;
  }

  private static int in(long key, int from, int to) {
    return key >= from && key < to ? 1 : 0;
  }
}
