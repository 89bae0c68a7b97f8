package io.weft.simulation.history;

import com.google.common.collect.Maps;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.job.Situation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Counts, for one kind of job, the histories in which each fault struck and each situation arose,
 * so that a pass cannot be an empty one.
 */
final class Coverage {
  private final Map<String, Integer> faults = new TreeMap<>();
  private final Map<String, Integer> situations = new TreeMap<>();
  private int histories;

  /** Runs a history, and counts it if it passes. */
  void run(RandomHistory history) {
    SimulatedCluster cluster = history.cluster;
    List<Situation> unseen = new ArrayList<>(Situation.COMMON);
    unseen.addAll(history.job.ownSituations());
    List<Situation> all = List.copyOf(unseen);
    Consumer<Object> look =
        seen -> unseen.removeIf(situation -> situation.shownBy().test(cluster, seen));
    cluster.onAction = cluster.onAction.andThen(look);
    cluster.onFact = look;
    history.run(look::accept);
    histories++;
    all.forEach(each -> situations.merge(each.name(), unseen.contains(each) ? 0 : 1, Integer::sum));
    history
        .faults()
        .forEach(
            each -> faults.merge(each.name(), history.struck.contains(each) ? 1 : 0, Integer::sum));
  }

  /** What was too rare to have been tested. */
  List<String> gaps() {
    List<String> gaps =
        new ArrayList<>(Maps.filterValues(faults, count -> count <= histories / 25).keySet());
    gaps.addAll(Maps.filterValues(situations, count -> count <= histories / 200).keySet());
    if (situations.getOrDefault("JOB_SUCCEEDED", 0) <= histories * 9 / 10) {
      gaps.add("nine in ten jobs succeeding");
    }
    return gaps;
  }

  @Override
  public String toString() {
    return "%s histories passed.%n  Faults: %s%n  Situations: %s"
        .formatted(histories, faults, situations);
  }
}
