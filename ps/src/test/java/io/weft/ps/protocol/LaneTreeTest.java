package io.weft.ps.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.Table;
import io.weft.core.task.ObjectPool;
import io.weft.ps.keys.Partitions;
import io.weft.ps.table.Parameters;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.Test;

/** Float addition is not associative, so the order of a step's sum must be fixed. */
public class LaneTreeTest {
  private static final List<Table> TABLES = List.of(Table.sparse("w", 1), Table.dense("b", 1));
  private static final int KEYS = 12;

  private final ObjectPool<Parameters> pool =
      new ObjectPool<>(() -> new Parameters(TABLES, Partitions.ALL));

  @Test
  public void anyOrderAndAnyPreAddedOrRepeatedSubtreesGiveTheSameBits() {
    for (int seed = 0; seed < 400; seed++) {
      Random random = new Random(seed);
      float[][] lanes = new float[1 + seed % 20][];
      Arrays.setAll(lanes, lane -> gradient(random));
      // A second assignment stands for lanes that moved in mid-step, and were sent again.
      List<BatchGradient> sent = preAdded(lanes, random);
      if (random.nextBoolean()) {
        sent.addAll(preAdded(lanes, random));
      }
      Collections.shuffle(sent, random);
      LaneTree server = new LaneTree(lanes.length, pool);
      sent.forEach(server::add);

      assertThat(server.hasEveryLane()).as("seed %s", seed).isTrue();
      List<BatchGradient> sums = server.drain();
      assertThat(sums).hasSize(1);
      assertThat(sums.get(0).rows()).as("seed %s", seed).isEqualTo((1L << lanes.length) - 1);
      assertThat(sums.get(0).loss()).isEqualTo(lanes.length);
      Parameters sum = sums.get(0).gradient();
      for (int key = 0; key < KEYS; key++) {
        int slot = sum.keys().find(key);
        assertThat(slot < 0 ? 0 : sum.values(0)[slot])
            .as("seed %s", seed)
            .isEqualTo(halves(lanes, key, 0, 32));
      }
      assertThat(sum.values(1)[0]).as("seed %s", seed).isEqualTo(halves(lanes, KEYS, 0, 32));
    }
  }

  @Test
  public void aStepIsNotWholeWhileAnyLaneIsMissing() {
    for (int lanes = 1; lanes <= 9; lanes++) {
      for (int missing = 0; missing < lanes; missing++) {
        LaneTree tree = new LaneTree(lanes, pool);
        for (int sent = 0; sent < 2 * lanes; sent++) {
          if (sent % lanes != missing) {
            tree.add(batchGradient(sent % lanes, new float[KEYS + 1]));
          }
        }
        assertThat(tree.hasEveryLane()).as("lane %s of %s", missing, lanes).isFalse();
      }
    }
  }

  private static float halves(float[][] lanes, int column, int from, int span) {
    if (span == 1) {
      return from < lanes.length ? lanes[from][column] : 0;
    }
    return halves(lanes, column, from, span / 2) + halves(lanes, column, from + span / 2, span / 2);
  }

  private List<BatchGradient> preAdded(float[][] lanes, Random random) {
    List<LaneTree> workers =
        Stream.generate(() -> new LaneTree(lanes.length, pool))
            .limit(1 + random.nextInt(4))
            .toList();
    int owner = 0;
    for (int lane = 0; lane < lanes.length; lane++) {
      owner = random.nextInt(3) == 0 ? random.nextInt(workers.size()) : owner;
      workers.get(owner).add(batchGradient(lane, lanes[lane]));
    }
    return new ArrayList<>(workers.stream().flatMap(tree -> tree.drain().stream()).toList());
  }

  /** By key, zero where the lane lacks it, and last the dense number; of very different sizes. */
  private static float[] gradient(Random random) {
    float[] numbers = new float[KEYS + 1];
    for (int i = 0; i <= KEYS; i++) {
      numbers[i] =
          random.nextInt(3) == 0
              ? 0
              : Math.scalb((float) random.nextGaussian(), random.nextInt(12));
    }
    return numbers;
  }

  /** Each lane's rows are a bit of their own, so that the total shows which lanes were counted. */
  private BatchGradient batchGradient(int lane, float[] numbers) {
    Parameters gradient = pool.take();
    gradient.keys().clear();
    IntStream.range(0, KEYS).filter(key -> numbers[key] != 0).forEach(gradient.keys()::add);
    gradient.fit();
    for (int slot = 0; slot < gradient.keys().size(); slot++) {
      gradient.values(0)[slot] = numbers[(int) gradient.keys().key(slot)];
    }
    gradient.values(1)[0] = numbers[KEYS];
    return new BatchGradient(lane, 1, 0, 1L << lane, 1, gradient);
  }
}
