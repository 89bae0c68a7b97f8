package io.weft.simulation.cluster;

import io.weft.core.control.Role;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The harm that faults have done, by which invariants tell what a history justifies. */
public final class FaultLog {
  /** A time in which some containers could not be heard, or could not work. */
  private record Disturbance(long from, long until, Predicate<YarnContainer> hits) {}

  private final SimulatedCluster cluster;
  private final List<Disturbance> disturbances = new ArrayList<>();
  private final Map<String, Integer> harms = new HashMap<>();
  private final Set<Long> instants = new HashSet<>();
  private long calmAt;

  /** Whether the owner has changed the number of workers. */
  public boolean scaleAsked;

  public boolean stopAsked;

  /** Whether a script has made the job hopeless, and will check the cause itself. */
  public boolean mustFail;

  FaultLog(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  /** A fault lasts for this long, and disturbs the given containers meanwhile. */
  public void begin(long time, Predicate<YarnContainer> hits) {
    disturbances.add(new Disturbance(cluster.now(), cluster.now() + time, hits));
    begin(time);
  }

  /** A fault lasts for this long, which is no reason to give any task up. */
  public void begin(long time) {
    calmAt = Math.max(calmAt, cluster.now() + time);
    instants.add(cluster.now());
  }

  /** How many faults there have been. All that is recorded at one instant is one fault. */
  public int count() {
    return instants.size();
  }

  /** A task lost a process or a container through no fault of the master's. */
  public void onHarmed(String task) {
    harms.merge(task, 1, Integer::sum);
    begin(0);
  }

  public int harmsTo(String task) {
    return harms.getOrDefault(task, 0);
  }

  /** The most that any one task of this role has been harmed. */
  public int mostHarmsTo(Role role) {
    return harms.keySet().stream()
        .filter(task -> Role.of(task) == role)
        .mapToInt(harms::get)
        .max()
        .orElse(0);
  }

  /** When the last fault so far is over. */
  public long calmAt() {
    return calmAt;
  }

  /** For how much of the recent past a container was disturbed. */
  public long disturbance(YarnContainer container, long past) {
    long since = cluster.now() - past;
    return disturbances.stream()
        .filter(disturbance -> disturbance.hits().test(container))
        .mapToLong(
            disturbance ->
                Math.max(
                    0,
                    Math.min(disturbance.until(), cluster.now())
                        - Math.max(disturbance.from(), since)))
        .sum();
  }
}
