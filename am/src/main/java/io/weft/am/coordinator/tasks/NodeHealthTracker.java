package io.weft.am.coordinator.tasks;

import static io.weft.core.HumanReadable.time;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import com.google.common.collect.Table;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.core.control.Failure;
import io.weft.core.settings.Options;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Tracks the health of each node on which the job has had a container, and keeps the unhealthy ones
 * on YARN's blacklist. A node is avoided for one {@link Reason} or more. Each reason lapses after a
 * while, so that the blacklist is never what keeps the job from being placed.
 *
 * <p>YARN hands an attempt's blacklist to the next, and does not say what it holds. A new master
 * therefore takes off the blacklist every node that an earlier one may have put there, except those
 * on which the snapshot says that tasks kept failing.
 */
public final class NodeHealthTracker {
  private static final int SUSPICIOUS_FAILURES = 2;
  private static final int MOST_NAMED = 50;
  private static final Duration SHORT_WAIT = Duration.ofSeconds(20);
  private static final Duration GPUS_WAIT_TO_GROW = Duration.ofMinutes(5);

  /**
   * How long a job that can run, but lacks some workers, waits before it tries a failing node
   * again. It is long enough that a broken node cannot use up a worker's restarts.
   */
  private static final Duration FAILURES_WAIT_TO_GROW = Duration.ofHours(1);

  /** Why new containers avoid a node. */
  enum Reason {
    /**
     * Tasks fail there. At most half of the cluster is avoided for this, and whenever the job has
     * waited a while for a container, the node that has been avoided longest is allowed again.
     */
    FAILURES,
    /**
     * The node is silent, and may have vanished. YARN counts on such a node for another ten
     * minutes, and a scheduler that does not wait for heartbeats grants containers there. This
     * lapses after a short wait.
     */
    SILENCE,
    /**
     * Its GPUs failed their check. Any number of nodes may be avoided for this, since none could
     * run a worker. All are tried again once no other node has given a container for a while.
     */
    GPUS
  }

  private final CoordinatorContext context;

  /** Since when each node is avoided for each reason. A row has its oldest entry first. */
  private final Table<Reason, String, Long> avoided = HashBasedTable.create();

  private final Multiset<String> taskFailures = HashMultiset.create();
  private final Map<String, Failure> gpuFailures = new TreeMap<>();

  /** Every node on which the job has had a container. */
  private final Set<String> used = new TreeSet<>();

  /** The nodes that an earlier master may have left on YARN's blacklist. */
  private final Set<String> toLift = new TreeSet<>();

  private Set<String> blacklisted = Set.of();
  private int clusterSize;

  /** Since when the job has waited for a container, with no change to the avoided nodes. */
  private long waitingSince;

  NodeHealthTracker(CoordinatorContext context, MasterSnapshot.Nodes earlier) {
    this.context = context;
    earlier.used().forEach(this::onInherited);
    earlier.listed().forEach(node -> avoided.put(Reason.FAILURES, node, context.now()));
  }

  public MasterSnapshot.Nodes snapshot() {
    return new MasterSnapshot.Nodes(
        List.copyOf(used), List.copyOf(avoided.row(Reason.FAILURES).keySet()));
  }

  void onGranted(String node) {
    used.add(node);
  }

  /** Notes that an earlier master had a container on the node, and so may have blacklisted it. */
  void onInherited(String node) {
    if (used.add(node)) {
      toLift.add(node);
    }
  }

  void onNodesCounted(int count) {
    clusterSize = count;
  }

  /**
   * Counts a task's failure against its node. The node is avoided after repeated failures, or at
   * once if it is {@code certainly} the cause.
   */
  void onTaskFailed(String node, boolean certainly) {
    taskFailures.add(node);
    boolean suspect = taskFailures.count(node) >= SUSPICIOUS_FAILURES || certainly;
    if (suspect
        && !isAvoided(node, Reason.FAILURES)
        && avoided.row(Reason.FAILURES).size() < clusterSize / 2) {
      waitingSince = context.now();
      context.warn(
          "Tasks fail on %s; new containers will avoid it, in case it is the cause.", node);
      avoid(node, Reason.FAILURES);
    }
  }

  void onSilent(String node) {
    if (avoided.row(Reason.SILENCE).size() + 1 < clusterSize) {
      if (!isAvoided(node, Reason.SILENCE)) {
        context.warn(
            "Nothing is heard from %s; new containers will avoid it for %s.",
            node, time(SHORT_WAIT));
      }
      avoid(node, Reason.SILENCE);
    }
  }

  /**
   * Avoids the node. Returns whether this is news: false if its GPUs were already known to fail in
   * this way.
   */
  boolean onGpusFailed(String node, Failure failure) {
    Failure before = gpuFailures.put(node, failure);
    avoid(node, Reason.GPUS);
    return before == null || before.kind() != failure.kind();
  }

  /**
   * Forgets the node's GPU failure once a worker has got its GPUs there, unless the node is still
   * avoided for that failure.
   */
  void onGpusWork(String node) {
    if (!isAvoided(node, Reason.GPUS)) {
      gpuFailures.remove(node);
    }
  }

  boolean isAvoided(String node, Reason reason) {
    return avoided.contains(reason, node);
  }

  /**
   * Whether every node's GPUs are broken. Never true with {@code --node-label}, because YARN's
   * count of nodes covers only the queue's own label.
   */
  boolean areAllGpusBroken() {
    int broken = Maps.filterValues(gpuFailures, it -> it.kind() == Failure.Kind.GPUS_BROKEN).size();
    return clusterSize > 0 && !context.settings().has(Options.NODE_LABEL) && broken >= clusterSize;
  }

  /** A line for each node whose GPUs failed, each after a line break; empty if there is none. */
  String describeGpuFailures() {
    int unnamed = gpuFailures.size() - MOST_NAMED;
    return gpuFailures.entrySet().stream()
            .limit(MOST_NAMED)
            .map(node -> "\n  %s: %s".formatted(node.getKey(), node.getValue().detail()))
            .collect(Collectors.joining())
        + (unnamed > 0 ? "\n  The job's events name the other %s.".formatted(unnamed) : "");
  }

  /**
   * Stops avoiding the nodes whose time is up. A job that can run without the missing containers
   * avoids them for longer.
   */
  void reconcile(boolean waitingForContainers, boolean jobCanRun) {
    String oldest = Iterables.getFirst(avoided.row(Reason.FAILURES).keySet(), null);
    Duration failuresWait = jobCanRun ? FAILURES_WAIT_TO_GROW : SHORT_WAIT;
    if (!waitingForContainers) {
      waitingSince = context.now();
    } else if (oldest != null && context.hasPassed(failuresWait, waitingSince)) {
      avoided.remove(Reason.FAILURES, oldest);
      taskFailures.setCount(oldest, 0);
      waitingSince = context.now();
      context.warn("No other node has room, so %s may be used again.", oldest);
    }
    Duration gpusWait = jobCanRun ? GPUS_WAIT_TO_GROW : SHORT_WAIT;
    if (context.hasPassed(gpusWait, waitingSince)) {
      avoided.row(Reason.GPUS).values().removeIf(since -> context.hasPassed(gpusWait, since));
    }
    avoided.row(Reason.SILENCE).values().removeIf(since -> context.hasPassed(SHORT_WAIT, since));
    tellYarn();
  }

  /**
   * Blacklists the node at once, or the replacement container could be granted on the same node.
   */
  private void avoid(String node, Reason reason) {
    avoided.put(reason, node, context.now());
    tellYarn();
  }

  private void tellYarn() {
    Set<String> nodes = ImmutableSortedSet.copyOf(avoided.columnKeySet());
    if (!nodes.equals(blacklisted) || !toLift.isEmpty()) {
      toLift.addAll(blacklisted);
      context.log(
          "The nodes to avoid, by reason: %s.",
          Maps.transformValues(avoided.rowMap(), Map::keySet));
      context.emit(new Action.Blacklist(nodes, Sets.difference(toLift, nodes).immutableCopy()));
      blacklisted = nodes;
      toLift.clear();
    }
  }
}
