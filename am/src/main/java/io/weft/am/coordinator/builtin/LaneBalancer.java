package io.weft.am.coordinator.builtin;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Shares lanes among workers by their speed, moving as few as it can. */
final class LaneBalancer {
  private LaneBalancer() {}

  private static final class Hand {
    final double speed;
    final int seat;
    final List<Integer> held = new ArrayList<>();
    int share;

    Hand(double speed, int seat) {
      this.speed = speed;
      this.seat = seat;
    }
  }

  /**
   * Returns each worker's lanes, in order.
   *
   * @param speeds the workers, in the order in which they are dealt to
   * @param held the lanes that workers would best keep; where two name a lane, the first has it
   */
  static <W> Map<W, List<Integer>> deal(
      int lanes, Map<W, Double> speeds, Map<W, List<Integer>> held) {
    TreeSet<Integer> free = new TreeSet<>(IntStream.range(0, lanes).boxed().toList());
    Map<W, Hand> hands = new LinkedHashMap<>();
    speeds.forEach((worker, speed) -> hands.put(worker, new Hand(speed, hands.size())));
    held.forEach(
        (worker, own) -> {
          Hand hand = hands.get(worker);
          if (hand != null) {
            own.stream().filter(free::remove).forEach(hand.held::add);
          }
        });

    // Each lane goes to whoever would then be done soonest; among equals, to one that need not move
    // it.
    PriorityQueue<Hand> next =
        new PriorityQueue<>(
            Comparator.<Hand>comparingDouble(hand -> (hand.share + 1) / hand.speed)
                .thenComparing(hand -> hand.share >= hand.held.size())
                .thenComparingInt(hand -> hand.seat));
    next.addAll(hands.values());
    for (int lane = 0; lane < lanes && !next.isEmpty(); lane++) {
      Hand hand = next.remove();
      hand.share++;
      next.add(hand);
    }

    for (Hand hand : hands.values()) {
      while (hand.held.size() > hand.share) {
        free.add(hand.held.remove(hand.held.size() - 1));
      }
    }
    // In runs, because in sync mode a worker adds up neighbouring lanes before it sends them.
    ArrayDeque<Integer> pile = new ArrayDeque<>(free);
    Map<W, List<Integer>> dealt = new LinkedHashMap<>();
    hands.forEach(
        (worker, hand) -> {
          while (hand.held.size() < hand.share) {
            hand.held.add(pile.remove());
          }
          dealt.put(worker, hand.held.stream().sorted().toList());
        });
    return dealt;
  }
}
