package io.weft.am.coordinator.tasks;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.am.coordinator.common.RecoveredState;
import io.weft.core.HumanReadable;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Nodes on which the job wants no new container. Beside the {@link UnfitNodes} it never holds more
 * than half of the cluster, and lets a node go again whenever a container has been waited for a
 * while, so that it cannot be what keeps the job from being placed.
 *
 * <p>YARN hands an attempt's blacklist to the next, and does not say what it holds. A new master
 * therefore lifts every node that an earlier one may have put there, but for those that the journal
 * lists.
 */
public final class Blacklist {
  private static final int STRIKES = 2;
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(20);

  /** Long enough that tries on a broken node cannot spend a spare worker's restarts. */
  private static final Duration LONGEST_WAIT_TO_GROW = Duration.ofHours(1);

  private final CoordinatorContext context;
  private final EventLog eventLog;
  private final Map<String, Integer> strikes = new HashMap<>();
  private final LinkedHashSet<String> listed = new LinkedHashSet<>();
  private final UnfitNodes unfit;

  /** The nodes that have fallen silent, each with the time. */
  private final Map<String, Long> silent = new HashMap<>();

  private final Set<String> used = new TreeSet<>();

  /** The nodes that an earlier master may have left on YARN's blacklist. */
  private final Set<String> toLift = new TreeSet<>();

  private Set<String> told = Set.of();
  private int nodes;
  private long unhinderedAt;

  public Blacklist(CoordinatorContext context, EventLog eventLog, RecoveredState recovered) {
    this.context = context;
    this.eventLog = eventLog;
    this.unfit = new UnfitNodes(context);
    recovered.containers().values().forEach(this::onInherited);
    if (recovered.snapshot() != null) {
      recovered.snapshot().nodes().used().forEach(this::onInherited);
      listed.addAll(recovered.snapshot().nodes().listed());
    }
  }

  public void onGranted(String node) {
    used.add(node);
  }

  /** An earlier master had a container there. */
  public void onInherited(String node) {
    if (used.add(node)) {
      toLift.add(node);
    }
  }

  public MasterSnapshot.Nodes entry() {
    return new MasterSnapshot.Nodes(List.copyOf(used), List.copyOf(listed));
  }

  public void onNodesCounted(int count) {
    nodes = count;
  }

  UnfitNodes unfit() {
    return unfit;
  }

  /** YARN counts the nodes of the queue's own label, which says nothing of another. */
  boolean isEveryNodeBroken() {
    return nodes > 0 && !context.settings().has(Options.NODE_LABEL) && unfit.broken() >= nodes;
  }

  boolean contains(String node) {
    return listed.contains(node);
  }

  /** Counts a failure on a node; one that is known to be the node's own is enough alone. */
  void strike(String node, boolean decisive) {
    boolean out = strikes.merge(node, 1, Integer::sum) >= STRIKES || decisive;
    if (out && listed.size() < nodes / 2 && listed.add(node)) {
      unhinderedAt = context.now();
      eventLog.note(
          JobEvent.Type.WARNING,
          "Tasks fail on " + node + "; new containers will avoid it, in case it is the cause.");
      tell();
    }
  }

  /**
   * Keeps a replacement off a node that may have vanished. YARN counts on such a node for another
   * ten minutes, and a scheduler that does not wait for heartbeats grants containers there.
   */
  void avoidSilent(String node) {
    if (silent.size() + 1 < nodes && silent.put(node, context.now()) == null) {
      eventLog.note(
          JobEvent.Type.WARNING,
          "Nothing is heard from %s; new containers will avoid it for %s."
              .formatted(node, HumanReadable.time(LONGEST_WAIT)));
      tell();
    }
  }

  public void reconcile(boolean waitingForContainers, boolean jobStandsStill) {
    silent.values().removeIf(since -> context.hasPassed(LONGEST_WAIT, since));
    Duration wait = jobStandsStill ? LONGEST_WAIT : LONGEST_WAIT_TO_GROW;
    if (!waitingForContainers) {
      unhinderedAt = context.now();
    } else if (!listed.isEmpty() && context.hasPassed(wait, unhinderedAt)) {
      String node = listed.iterator().next();
      listed.remove(node);
      strikes.remove(node);
      unhinderedAt = context.now();
      eventLog.note(
          JobEvent.Type.WARNING, "No other node has room, so " + node + " may be used again.");
    }
    unfit.reconcile(unhinderedAt, jobStandsStill);
    tell();
  }

  /** Comes before the request for a replacement, which could otherwise land on the same node. */
  void tell() {
    Set<String> all = Sets.union(Sets.union(listed, silent.keySet()), unfit.avoided());
    if (!all.equals(told) || !toLift.isEmpty()) {
      Set<String> lifted = Sets.difference(Sets.union(told, toLift), all).immutableCopy();
      told = ImmutableSortedSet.copyOf(all);
      toLift.clear();
      context.emit(new Action.Blacklist(told, lifted));
    }
  }
}
