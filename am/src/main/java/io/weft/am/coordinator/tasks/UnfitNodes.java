package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.control.Failure;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Nodes whose GPUs failed the check before a task's start, and why. No number of them is too many
 * to avoid, since none could run a worker. They are tried again once no other node has given a
 * container for a while.
 */
final class UnfitNodes {
  private static final Duration RETRY = Duration.ofSeconds(20);
  private static final Duration RETRY_TO_GROW = Duration.ofMinutes(5);
  private static final int MOST_NAMED = 50;

  private final CoordinatorContext context;
  private final Map<String, Failure> reasons = new TreeMap<>();
  private final Map<String, Long> avoidedSince = new TreeMap<>();

  UnfitNodes(CoordinatorContext context) {
    this.context = context;
  }

  /** Returns whether this is news: another node, or another kind of fault. */
  boolean add(String node, Failure failure) {
    avoidedSince.put(node, context.now());
    Failure before = reasons.put(node, failure);
    return before == null || before.kind() != failure.kind();
  }

  /** A container there has its GPUs. */
  void onServed(String node) {
    if (!avoidedSince.containsKey(node)) {
      reasons.remove(node);
    }
  }

  void reconcile(long waitingSince, boolean jobStandsStill) {
    Duration wait = jobStandsStill ? RETRY : RETRY_TO_GROW;
    avoidedSince.values().removeIf(since -> context.hasPassed(wait, Math.max(since, waitingSince)));
  }

  Set<String> avoided() {
    return avoidedSince.keySet();
  }

  /** How many of them waiting will not cure. */
  long broken() {
    return reasons.values().stream()
        .filter(failure -> failure.kind() == Failure.Kind.GPUS_BROKEN)
        .count();
  }

  /** A line for each node, each after a line break; empty if there is none. */
  String describe() {
    return reasons.entrySet().stream()
            .limit(MOST_NAMED)
            .map(node -> "\n  %s: %s".formatted(node.getKey(), node.getValue().detail()))
            .collect(Collectors.joining())
        + (reasons.size() > MOST_NAMED
            ? "\n  The job's events name the other %s.".formatted(reasons.size() - MOST_NAMED)
            : "");
  }
}
