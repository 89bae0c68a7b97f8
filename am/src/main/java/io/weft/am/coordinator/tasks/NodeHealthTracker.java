package io.weft.am.coordinator.tasks;

import static io.weft.core.HumanReadable.time;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.core.control.Failure;
import io.weft.core.settings.Options;
import java.time.Duration;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The health of each node on which the job has had a container, and from that YARN's blacklist. A
 * node is avoided for one {@link Reason} or more. Each reason lapses after a while, so that the
 * blacklist is never what keeps the job from being placed.
 *
 * <p>YARN hands an attempt's blacklist to the next, and does not say what it holds. A new master
 * therefore lifts every node that an earlier one may have put there, but for those that the
 * snapshot lists.
 */
public final class NodeHealthTracker {
  private static final int SUSPICIOUS_FAILURES = 2;
  private static final int MOST_NAMED = 50;
  private static final Duration SHORT_WAIT = Duration.ofSeconds(20);
  private static final Duration GPUS_WAIT_TO_GROW = Duration.ofMinutes(5);

  /** Long enough that tries on a broken node cannot spend a spare worker's restarts. */
  private static final Duration FAILURES_WAIT_TO_GROW = Duration.ofHours(1);

  /** Why new containers avoid a node. */
  enum Reason {
    /**
     * Tasks fail there. At most half of the cluster is avoided for this, and one node is let in
     * again each time that a container has been waited for a while.
     */
    FAILURES,
    /**
     * It may have vanished. YARN counts on such a node for another ten minutes, and a scheduler
     * that does not wait for heartbeats grants containers there. This lapses after a short wait.
     */
    SILENCE,
    /**
     * Its GPUs failed their check. Any number of nodes may be avoided for this, since none could
     * run a worker. All are tried again once no other node has given a container for a while.
     */
    GPUS
  }

  /** One row of the table. */
  private static final class Health {
    final Map<Reason, Long> avoidedSince = new EnumMap<>(Reason.class);
    int failures;
    @Nullable Failure gpuFailure;
  }

  private final CoordinatorContext context;
  private final Map<String, Health> nodes = new TreeMap<>();

  /** The nodes that an earlier master may have left on YARN's blacklist. */
  private final Set<String> toLift = new TreeSet<>();

  private Set<String> blacklisted = Set.of();
  private int clusterSize;

  /** Since when the job has waited for a container, with no change to the avoided nodes. */
  private long waitingSince;

  NodeHealthTracker(CoordinatorContext context, MasterSnapshot.Nodes earlier) {
    this.context = context;
    earlier.used().forEach(this::onInherited);
    earlier.listed().forEach(node -> health(node).avoidedSince.put(Reason.FAILURES, context.now()));
  }

  public MasterSnapshot.Nodes snapshot() {
    return new MasterSnapshot.Nodes(List.copyOf(nodes.keySet()), avoidedFor(Reason.FAILURES));
  }

  void onGranted(String node) {
    nodes.putIfAbsent(node, new Health());
  }

  /** An earlier master had a container there. */
  void onInherited(String node) {
    if (nodes.putIfAbsent(node, new Health()) == null) {
      toLift.add(node);
    }
  }

  void onNodesCounted(int count) {
    clusterSize = count;
  }

  /** A failure that is {@code certainly} the node's own is enough alone. */
  void onTaskFailed(String node, boolean certainly) {
    boolean suspect = ++health(node).failures >= SUSPICIOUS_FAILURES || certainly;
    if (suspect
        && !isAvoided(node, Reason.FAILURES)
        && avoidedFor(Reason.FAILURES).size() < clusterSize / 2) {
      waitingSince = context.now();
      context.warn(
          "Tasks fail on %s; new containers will avoid it, in case it is the cause.", node);
      avoid(node, Reason.FAILURES);
    }
  }

  void onSilent(String node) {
    if (avoidedFor(Reason.SILENCE).size() + 1 < clusterSize) {
      if (!isAvoided(node, Reason.SILENCE)) {
        context.warn(
            "Nothing is heard from %s; new containers will avoid it for %s.",
            node, time(SHORT_WAIT));
      }
      avoid(node, Reason.SILENCE);
    }
  }

  /** Returns whether this is news: another node, or another kind of fault. */
  boolean onGpusFailed(String node, Failure failure) {
    Failure before = health(node).gpuFailure;
    health(node).gpuFailure = failure;
    avoid(node, Reason.GPUS);
    return before == null || before.kind() != failure.kind();
  }

  /** A worker's container there has its GPUs, if it needs any. */
  void onGpusWork(String node) {
    if (!isAvoided(node, Reason.GPUS)) {
      health(node).gpuFailure = null;
    }
  }

  boolean isAvoided(String node, Reason reason) {
    return health(node).avoidedSince.containsKey(reason);
  }

  /** YARN counts the nodes of the queue's own label, which says nothing of another label. */
  boolean areAllGpusBroken() {
    long broken =
        gpuFailures().values().stream()
            .filter(failure -> failure.kind() == Failure.Kind.GPUS_BROKEN)
            .count();
    return clusterSize > 0 && !context.settings().has(Options.NODE_LABEL) && broken >= clusterSize;
  }

  /** A line for each node whose GPUs failed, each after a line break; empty if there is none. */
  String describeGpuFailures() {
    Map<String, Failure> failures = gpuFailures();
    int unnamed = failures.size() - MOST_NAMED;
    return failures.entrySet().stream()
            .limit(MOST_NAMED)
            .map(node -> "\n  %s: %s".formatted(node.getKey(), node.getValue().detail()))
            .collect(Collectors.joining())
        + (unnamed > 0 ? "\n  The job's events name the other %s.".formatted(unnamed) : "");
  }

  /** Lets nodes in again. A job that can run without the missing containers waits longer. */
  void reconcile(boolean waitingForContainers, boolean jobCanRun) {
    if (!waitingForContainers) {
      waitingSince = context.now();
    } else if (context.hasPassed(jobCanRun ? FAILURES_WAIT_TO_GROW : SHORT_WAIT, waitingSince)) {
      avoidedFor(Reason.FAILURES).stream().findFirst().ifPresent(this::forgive);
    }
    Duration gpusWait = jobCanRun ? GPUS_WAIT_TO_GROW : SHORT_WAIT;
    for (Health health : nodes.values()) {
      health.avoidedSince.computeIfPresent(
          Reason.SILENCE, (unused, since) -> context.hasPassed(SHORT_WAIT, since) ? null : since);
      if (context.hasPassed(gpusWait, waitingSince)) {
        health.avoidedSince.computeIfPresent(
            Reason.GPUS, (unused, since) -> context.hasPassed(gpusWait, since) ? null : since);
      }
    }
    tellYarn();
  }

  private void forgive(String node) {
    health(node).avoidedSince.remove(Reason.FAILURES);
    health(node).failures = 0;
    waitingSince = context.now();
    context.warn("No other node has room, so %s may be used again.", node);
  }

  /** YARN hears of it at once, or the request for a replacement could land on the same node. */
  private void avoid(String node, Reason reason) {
    health(node).avoidedSince.put(reason, context.now());
    tellYarn();
  }

  private void tellYarn() {
    Map<String, Health> avoided =
        Maps.filterValues(nodes, health -> !health.avoidedSince.isEmpty());
    if (!blacklisted.equals(avoided.keySet()) || !toLift.isEmpty()) {
      Set<String> lifted =
          Sets.difference(Sets.union(blacklisted, toLift), avoided.keySet()).immutableCopy();
      blacklisted = ImmutableSortedSet.copyOf(avoided.keySet());
      toLift.clear();
      context.log(
          "Avoiding these nodes, for these reasons: %s. No longer avoiding: %s.",
          Maps.transformValues(avoided, health -> health.avoidedSince.keySet()), lifted);
      context.emit(new Action.Blacklist(blacklisted, lifted));
    }
  }

  private Health health(String node) {
    return nodes.computeIfAbsent(node, unused -> new Health());
  }

  /** The node that has been avoided longest comes first. */
  private List<String> avoidedFor(Reason reason) {
    return nodes.keySet().stream()
        .filter(node -> isAvoided(node, reason))
        .sorted(Comparator.comparing(node -> health(node).avoidedSince.getOrDefault(reason, 0L)))
        .toList();
  }

  private Map<String, Failure> gpuFailures() {
    Map<String, Health> failed = Maps.filterValues(nodes, health -> health.gpuFailure != null);
    return Maps.transformValues(failed, health -> requireNonNull(health.gpuFailure));
  }
}
