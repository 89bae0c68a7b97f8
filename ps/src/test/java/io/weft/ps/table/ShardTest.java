package io.weft.ps.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.google.common.primitives.Floats;
import io.weft.api.Table;
import io.weft.core.settings.OptimizerKind;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import io.weft.ps.keys.Partitions;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.Test;

/** First weights and snapshots, on any number of servers. */
public class ShardTest {
  private static final List<Table> TABLES =
      List.of(
          Table.sparse("narrow", 1).withInitialRange(0.5f),
          Table.dense("dense", 1500).withInitialRange(0.5f),
          // So wide that the rows take several pages.
          Table.sparse("wide", 230).withInitialRange(0.5f));
  private static final LearningSettings ADAM =
      TestLearning.of(OptimizerKind.ADAM, 0.1, 0.001, 0.01, 1);

  /** Crowded into a few partitions that lie far apart. */
  private static final long[] KEYS =
      LongStream.iterate(-500, key -> key + 1)
          .filter(key -> Partitions.of(key) % 93 == 0)
          .limit(90)
          .toArray();

  @Test
  public void firstWeightsDependOnTheSeedAndNotOnTheServers() {
    Map<String, Float> first = new Servers(1, ADAM).weights();
    assertThat(new Servers(7, ADAM).weights()).isEqualTo(first);
    Map<String, Float> other =
        new Servers(1, TestLearning.of(OptimizerKind.ADAM, 0.1, 0, 0, 2)).weights();
    assertThat(
            first.keySet().stream()
                .filter(place -> first.get(place).equals(other.get(place)))
                .count())
        .isLessThan(3);
  }

  @Test
  public void firstWeightsAreUniformInTheRangeAndDifferEverywhere() {
    Collection<Float> first = new Servers(1, ADAM).weights().values();
    int[] tenths = new int[10];
    first.forEach(weight -> tenths[(int) Math.floor((weight + 0.5) * 10)]++);
    for (int count : tenths) {
      assertThat(count / (double) first.size()).isCloseTo(0.1, within(0.01));
    }
    assertThat(new HashSet<>(first).size()).isGreaterThan(first.size() - 50);
  }

  @Test
  public void aPullInsertsNothing() throws IOException {
    Servers servers = new Servers(1, ADAM);
    byte[] untouched = bytes(servers.shards.get(0).snapshot(SnapshotScope.WHOLE));
    servers.weights();
    assertThat(bytes(servers.shards.get(0).snapshot(SnapshotScope.WHOLE))).isEqualTo(untouched);
  }

  @Test
  public void aSnapshotIsOfItsInstantThoughUpdatesGoOnWhileItIsWritten() throws IOException {
    Servers busy = new Servers(1, ADAM);
    Servers still = new Servers(1, ADAM);
    // Twice, because the second snapshot must not see the copies of the first.
    for (int round = 0; round < 2; round++) {
      busy.train(2);
      still.train(busy.updates - still.updates);
      Shard.Snapshot snapshot = busy.shards.get(0).snapshot(SnapshotScope.WHOLE);
      busy.train(1);
      ByteArrayOutputStream written = new ByteArrayOutputStream();

      snapshot.writeTo(written, () -> busy.train(1));
      assertThat(rowsIn(written.toByteArray()))
          .isEqualTo(rowsIn(bytes(still.shards.get(0).snapshot(SnapshotScope.WHOLE))));
    }
    still.train(busy.updates - still.updates);
    assertThat(busy.weights()).isEqualTo(still.weights());
  }

  @Test
  public void trainingGoesOnBitForBitOnAnotherNumberOfServers() throws IOException {
    for (OptimizerKind kind : OptimizerKind.values()) {
      LearningSettings learning = TestLearning.of(kind, 0.1, 0.001, 0.01, 1);
      Servers unbroken = new Servers(1, learning);
      Servers moved = new Servers(1, learning);
      for (int count : new int[] {3, 2, 7, 7, 1}) {
        moved.train(2);
        moved = moved.resharded(count);
      }
      moved.train(2);
      unbroken.train(12);
      assertThat(moved.weights()).as("%s", kind).isEqualTo(unbroken.weights());
    }
  }

  @Test
  public void aChainOfIncrementsRestoresBitForBitOnAnotherNumberOfServers() throws IOException {
    for (int count : new int[] {1, 2, 7}) {
      Servers trained = new Servers(3, ADAM);
      Servers restored = new Servers(count, ADAM);
      for (SnapshotScope scope :
          List.of(
              SnapshotScope.WHOLE,
              SnapshotScope.CHANGES,
              SnapshotScope.CHANGES,
              SnapshotScope.CHANGES)) {
        trained.train(2);
        trained.saveInto(restored, scope);
      }
      trained.train(2);
      restored.train(2);
      assertThat(restored.weights()).as("on %s servers", count).isEqualTo(trained.weights());
    }
  }

  @Test
  public void anIncrementHoldsOnlyTheRowsThatChanged() throws IOException {
    Shard shard =
        new Shard(List.of(Table.sparse("w", 8)), Partitions.ALL, ADAM, new TaskThreads(1));
    touch(shard, 10_000, 1);
    int whole = bytes(shard.snapshot(SnapshotScope.WHOLE)).length;
    touch(shard, 100, 2);

    assertThat(shard.bytes(SnapshotScope.CHANGES))
        .isEqualTo(shard.bytes(SnapshotScope.WHOLE) / 100);
    assertThat(bytes(shard.snapshot(SnapshotScope.CHANGES)).length)
        .isBetween(whole / 110, whole / 90);
    assertThat(shard.bytes(SnapshotScope.CHANGES)).isZero();
  }

  @Test
  public void theResultDoesNotDependOnTheCores() throws IOException {
    List<Table> tables =
        List.of(Table.sparse("w", 5).withInitialRange(1), Table.dense("d", 300_001));
    List<byte[]> saved = new ArrayList<>();
    List<float[]> read = new ArrayList<>();
    for (int cores : new int[] {1, 3}) {
      Shard shard = new Shard(tables, Partitions.ALL, ADAM, new TaskThreads(cores));
      touch(shard, 20_000, 1);
      Parameters weights = touch(shard, 30_000, 2);
      shard.read(weights);
      read.add(weights.values(0));
      saved.add(bytes(shard.snapshot(SnapshotScope.WHOLE)));
    }
    assertThat(saved.get(1)).isEqualTo(saved.get(0));
    assertThat(read.get(1)).isEqualTo(read.get(0));
  }

  @Test
  public void aServerReadsOnlyTheFilesThatOverlapIt() {
    Shard second = new Shard(TABLES, Partitions.ofServer(1, 4), ADAM, new TaskThreads(1));
    assertThat(second.fileName()).isEqualTo("partitions-0256-0511");
    assertThat(
            Stream.of("0000-0255", "0000-0256", "0511-0600", "0512-1023", "0000-1023")
                .filter(range -> second.needs("partitions-" + range)))
        .containsExactly("0000-0256", "0511-0600", "0000-1023");
  }

  @Test
  public void aFileCutAnywhereIsRefused() throws IOException {
    List<Table> tables = List.of(Table.sparse("w", 2), Table.dense("b", 2));
    byte[] whole = smallFile(tables);
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> load(tables, ADAM, cut)).isInstanceOf(EOFException.class);
    }
  }

  @Test
  public void aGarbledLengthIsRefusedBeforeItIsBelieved() throws IOException {
    List<Table> tables = List.of(Table.sparse("w", 2));
    // The file's header, the table's (name, kind, width, stride), and the chunk's partition.
    int countAt = 12 + (3 + 1 + 4 + 4) + 4;
    for (int count : new int[] {0, -1, 1 << 20, Integer.MAX_VALUE}) {
      byte[] file = smallFile(tables);
      ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).putInt(countAt, count);
      assertThatIOException()
          .isThrownBy(() -> load(tables, ADAM, file))
          .withMessageContaining("impossible length");
    }
  }

  @Test
  public void aFileOfAnotherModelIsRefusedWithTheDifference() throws IOException {
    List<Table> tables = List.of(Table.sparse("w", 2));
    byte[] file = smallFile(tables);
    assertMismatch(List.of(Table.sparse("v", 2)), ADAM, file, "the model has v (sparse, width 2)");
    assertMismatch(List.of(Table.sparse("w", 3)), ADAM, file, "w of width 2");
    assertMismatch(List.of(Table.dense("w", 2)), ADAM, file, "w (dense, width 2)");
    assertMismatch(
        List.of(tables.get(0), Table.dense("b", 1)), ADAM, file, "1 tables and the model has 2");
    assertMismatch(
        tables, TestLearning.of(OptimizerKind.SGD, 0.1, 0, 0, 1), file, "updated in another way");
    for (int magicOrVersion : new int[] {0, 4}) {
      byte[] foreign = file.clone();
      foreign[magicOrVersion]++;
      assertMismatch(tables, ADAM, foreign, "format");
    }
  }

  /** A snapshot's numbers by table and key, or partition. Their order in the file may differ. */
  private static Map<String, List<Float>> rowsIn(byte[] file) throws IOException {
    Map<String, List<Float>> rows = new HashMap<>();
    SnapshotReader.read(
        new ByteArrayInputStream(file),
        () -> {},
        (place, table) ->
            chunk -> {
              boolean isSparse = table.sparse();
              while (chunk.floats().hasRemaining()) {
                float[] row = new float[chunk.stride() * (isSparse ? 1 : chunk.count())];
                chunk.floats().get(row);
                long name = isSparse ? chunk.keys().get() : chunk.partition();
                assertThat(isSparse ? Partitions.of(name) : name).isEqualTo(chunk.partition());
                assertThat(rows.put(place + "/" + name, Floats.asList(row))).isNull();
              }
            });
    return rows;
  }

  private static Parameters touch(Shard shard, int keys, int update) {
    Parameters gradient = shard.newParameters();
    LongStream.range(0, keys).forEach(gradient.keys()::add);
    gradient.zero();
    Random random = new Random(update);
    for (int table = 0; table < gradient.tables(); table++) {
      for (int at = 0; at < gradient.length(table); at++) {
        gradient.values(table)[at] = random.nextFloat();
      }
    }
    shard.update(gradient, new Step(update, 1, 1));
    return gradient;
  }

  private static void assertMismatch(
      List<Table> tables, LearningSettings learning, byte[] file, String words) {
    assertThatThrownBy(() -> load(tables, learning, file))
        .isInstanceOf(SnapshotReader.MismatchException.class)
        .hasMessageContaining(words);
  }

  private static void load(List<Table> tables, LearningSettings learning, byte[] file)
      throws IOException {
    new Shard(tables, Partitions.ALL, learning, new TaskThreads(1))
        .load(new ByteArrayInputStream(file), () -> {});
  }

  private static byte[] smallFile(List<Table> tables) throws IOException {
    Shard shard = new Shard(tables, Partitions.ALL, ADAM, new TaskThreads(1));
    Parameters gradient = shard.newParameters();
    gradient.keys().add(7);
    gradient.zero();
    shard.update(gradient, new Step(1, 1, 1));
    return bytes(shard.snapshot(SnapshotScope.WHOLE));
  }

  private static byte[] bytes(Shard.Snapshot snapshot) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    snapshot.writeTo(out, () -> {});
    return out.toByteArray();
  }

  /** A whole model. What an update does depends on its number alone. */
  private static final class Servers {
    final List<Shard> shards = new ArrayList<>();
    final LearningSettings learning;
    int updates;

    Servers(int count, LearningSettings learning) {
      this.learning = learning;
      for (int server = 0; server < count; server++) {
        shards.add(
            new Shard(TABLES, Partitions.ofServer(server, count), learning, new TaskThreads(1)));
      }
    }

    void train(int more) {
      for (int left = more; left > 0; left--) {
        updates++;
        for (int server = 0; server < shards.size(); server++) {
          Parameters gradient =
              holder(
                  server,
                  Arrays.stream(KEYS)
                      .filter(key -> new Random(key * 7919 + updates).nextInt(3) == 0));
          forEachPlace(
              server,
              gradient,
              (table, key, column, at) ->
                  gradient.values(table)[at] =
                      Math.floorMod(key + column + 5L * updates, 13) - 6.5f);
          shards.get(server).update(gradient, new Step(updates, 10, 0.5));
        }
      }
    }

    Map<String, Float> weights() {
      Map<String, Float> all = new HashMap<>();
      for (int server = 0; server < shards.size(); server++) {
        Parameters weights = holder(server, Arrays.stream(KEYS));
        shards.get(server).read(weights);
        forEachPlace(
            server,
            weights,
            (table, key, column, at) ->
                all.put(table + "/" + key + "/" + column, weights.values(table)[at]));
      }
      return all;
    }

    Servers resharded(int count) throws IOException {
      Servers next = new Servers(count, learning);
      saveInto(next, SnapshotScope.WHOLE);
      return next;
    }

    void saveInto(Servers next, SnapshotScope scope) throws IOException {
      next.updates = updates;
      for (Shard old : shards) {
        byte[] file = bytes(old.snapshot(scope));
        for (Shard shard : next.shards) {
          if (shard.needs(old.fileName())) {
            shard.load(new ByteArrayInputStream(file), () -> {});
          }
        }
      }
    }

    private Parameters holder(int server, LongStream keys) {
      Parameters holder = shards.get(server).newParameters();
      keys.filter(key -> Partitions.serverOf(key, shards.size()) == server)
          .forEach(holder.keys()::add);
      holder.zero();
      return holder;
    }

    private void forEachPlace(int server, Parameters holder, Location place) {
      for (int table = 0; table < TABLES.size(); table++) {
        int width = TABLES.get(table).width();
        int start = Partitions.ofServer(server, shards.size()).denseStart(width);
        for (int at = 0; at < holder.length(table); at++) {
          if (TABLES.get(table).isSparse()) {
            place.visit(table, holder.keys().key(at / width), at % width, at);
          } else {
            place.visit(table, 0, start + at, at);
          }
        }
      }
    }
  }

  private interface Location {
    void visit(int table, long key, int column, int at);
  }
}
