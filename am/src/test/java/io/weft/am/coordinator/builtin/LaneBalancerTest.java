package io.weft.am.coordinator.builtin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.Test;

/** Who gets which lanes, as workers come, go and slow down. */
public class LaneBalancerTest {
  @Test
  public void equalWorkersGetEvenSharesByTheFewestMoves() {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      int lanes = 1 + random.nextInt(40);
      Map<Integer, List<Integer>> held = Map.of();
      for (int change = 0; change < 10; change++) {
        Map<Integer, Double> speeds = new LinkedHashMap<>();
        random.ints(1 + random.nextInt(9), 0, 9).forEach(worker -> speeds.put(worker, 1.0));

        Map<Integer, List<Integer>> assigned = LaneBalancer.balance(lanes, speeds, held);

        assertEachLaneOnce(assigned, lanes, seed);
        int least = lanes / speeds.size();
        int kept = 0;
        int keepable = 0;
        int couldKeepOneMore = 0;
        for (int worker : speeds.keySet()) {
          List<Integer> before = held.getOrDefault(worker, List.of());
          assertThat(assigned.get(worker))
              .as("seed %s", seed)
              .hasSizeBetween(least, least + 1)
              .isSorted();
          kept += (int) before.stream().filter(assigned.get(worker)::contains).count();
          keepable += Math.min(before.size(), least);
          couldKeepOneMore += before.size() > least ? 1 : 0;
        }
        assertThat(kept)
            .as("seed %s", seed)
            .isEqualTo(keepable + Math.min(couldKeepOneMore, lanes % speeds.size()));
        held = assigned;
      }
    }
  }

  @Test
  public void noOtherAssignmentLetsUnequalWorkersFinishSooner() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      int lanes = 1 + random.nextInt(20);
      double[] speed = random.doubles(3, 0.02, 1).toArray();
      Map<Integer, Double> speeds = new TreeMap<>(Map.of(0, speed[0], 1, speed[1], 2, speed[2]));
      double best = Double.MAX_VALUE;
      for (int a = 0; a <= lanes; a++) {
        for (int b = 0; a + b <= lanes; b++) {
          best = Math.min(best, slowest(speed, a, b, lanes - a - b));
        }
      }

      Map<Integer, List<Integer>> assigned =
          LaneBalancer.balance(lanes, speeds, Map.of(1, List.of(0)));

      assertEachLaneOnce(assigned, lanes, seed);
      assertThat(
              slowest(
                  speed, assigned.get(0).size(), assigned.get(1).size(), assigned.get(2).size()))
          .as("seed %s", seed)
          .isEqualTo(best);
      assertThat(LaneBalancer.balance(lanes, speeds, assigned))
          .as("seed %s", seed)
          .isEqualTo(assigned);
    }
  }

  @Test
  public void aFirstAssignmentIsInRunsThatAWorkerCanPreAdd() {
    assertThat(LaneBalancer.balance(8, new TreeMap<>(Map.of("a", 1.0, "b", 1.0)), Map.of()))
        .containsExactly(entry("a", List.of(0, 1, 2, 3)), entry("b", List.of(4, 5, 6, 7)));
  }

  @Test
  public void aLaneThatTwoHoldStaysWithTheFirst() {
    Map<String, List<Integer>> held =
        new TreeMap<>(Map.of("a", List.of(2, 3), "b", List.of(3, 1, 9)));
    assertThat(LaneBalancer.balance(4, new TreeMap<>(Map.of("a", 1.0, "b", 1.0)), held))
        .containsExactly(entry("a", List.of(2, 3)), entry("b", List.of(0, 1)));
  }

  @Test
  public void withNoWorkersNothingIsAssigned() {
    assertThat(LaneBalancer.balance(4, Map.of(), Map.of("gone", List.of(0)))).isEmpty();
  }

  private static double slowest(double[] speed, int a, int b, int c) {
    return Math.max(a / speed[0], Math.max(b / speed[1], c / speed[2]));
  }

  private static void assertEachLaneOnce(
      Map<Integer, List<Integer>> assigned, int lanes, int seed) {
    assertThat(assigned.values().stream().flatMap(List::stream).sorted().toList())
        .as("seed %s", seed)
        .isEqualTo(IntStream.range(0, lanes).boxed().toList());
  }
}
