package io.weft.am.coordinator.builtin;

import com.google.common.collect.Maps;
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

  /** One worker's share: {@code size} is how many lanes it is due. */
  private static final class Share {
    final double speed;
    final int order;
    final List<Integer> lanes = new ArrayList<>();
    int size;

    Share(double speed, int order) {
      this.speed = speed;
      this.order = order;
    }
  }

  /**
   * Returns each worker's lanes, in order.
   *
   * @param speeds the workers, in the order in which they get lanes
   * @param held the lanes that workers would best keep; where two name a lane, the first has it
   */
  static <W> Map<W, List<Integer>> balance(
      int lanes, Map<W, Double> speeds, Map<W, List<Integer>> held) {
    TreeSet<Integer> free = new TreeSet<>(IntStream.range(0, lanes).boxed().toList());
    Map<W, Share> shares = new LinkedHashMap<>();
    speeds.forEach((worker, speed) -> shares.put(worker, new Share(speed, shares.size())));
    for (Map.Entry<W, List<Integer>> own : held.entrySet()) {
      Share share = shares.get(own.getKey());
      if (share != null) {
        own.getValue().stream().filter(free::remove).forEach(share.lanes::add);
      }
    }
    // A lane goes to whoever would then be done soonest; among equals, to one that has it already.
    PriorityQueue<Share> next =
        new PriorityQueue<>(
            Comparator.<Share>comparingDouble(share -> (share.size + 1) / share.speed)
                .thenComparing(share -> share.size >= share.lanes.size())
                .thenComparingInt(share -> share.order));
    next.addAll(shares.values());
    for (int lane = 0; lane < lanes && !next.isEmpty(); lane++) {
      Share share = next.remove();
      share.size++;
      next.add(share);
    }
    for (Share share : shares.values()) {
      while (share.lanes.size() > share.size) {
        free.add(share.lanes.remove(share.lanes.size() - 1));
      }
    }
    // Hand out the free lanes in consecutive runs, because in sync mode a worker adds up the
    // gradients of neighbouring lanes before it sends them.
    for (Share share : shares.values()) {
      while (share.lanes.size() < share.size) {
        share.lanes.add(free.pollFirst());
      }
    }
    return new LinkedHashMap<>(
        Maps.transformValues(shares, share -> share.lanes.stream().sorted().toList()));
  }
}
