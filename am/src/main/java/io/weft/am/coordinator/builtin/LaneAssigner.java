package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.HumanReadable;
import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which worker has which lanes. A worker that arrives during training first reads the lanes that it
 * will get, while their owners train on, and joins when it has them.
 */
public final class LaneAssigner {
  /** One process of a worker. */
  private record Member(Task task, long incarnation) {
    static Member of(Task task) {
      return new Member(task, task.incarnation());
    }
  }

  private final TaskRegistry registry;
  private final EventLog eventLog;
  private final StragglerDetector stragglers;
  private final int lanes;

  private Map<Member, Double> speeds = Map.of();
  private Map<Member, List<Integer>> dealt = Map.of();

  /** Newcomers, each with the lanes that it is reading. */
  private final Map<Member, List<Integer>> warming = new LinkedHashMap<>();

  public LaneAssigner(CoordinatorContext context, TaskRegistry registry, EventLog eventLog) {
    this.registry = registry;
    this.eventLog = eventLog;
    this.stragglers = new StragglerDetector(context);
    this.lanes = context.settings().get(Options.LANES);
  }

  /** What a worker found under the orders that it has now, if it is done. */
  static @Nullable PassResult resultOf(Task worker) {
    TaskState.Worker state = worker.workerState();
    Message.Orders orders = worker.container().map(container -> container.orders).orElse(null);
    return state != null && orders != null && state.term() == orders.term() ? state.result() : null;
  }

  /** The workers that lanes are dealt among. */
  List<Task> members() {
    return dealt.keySet().stream().map(Member::task).toList();
  }

  public List<Integer> lanesOf(Task worker) {
    return dealt.getOrDefault(Member.of(worker), List.of());
  }

  /** Below 1 for a straggler. */
  public double speedOf(Task worker) {
    return stragglers.speedOf(worker);
  }

  /** The lanes that a newcomer should read before it joins. */
  List<Integer> warmUpOf(Task worker) {
    return warming.getOrDefault(Member.of(worker), List.of());
  }

  /** Brings the deal up to date. Unless {@code training}, newcomers join at once. */
  void reconcile(boolean training) {
    List<Member> running = registry.running(Role.WORKER).stream().map(Member::of).toList();
    warming.keySet().retainAll(running);
    boolean anyReady = running.stream().anyMatch(this::isReady);
    List<Member> members =
        training && anyReady ? running.stream().filter(this::isReady).toList() : running;
    if (training) {
      stragglers.reconcile(members.stream().map(Member::task).toList());
    }
    if (!speedsOf(members).equals(speeds)) {
      redeal(members, training);
    }
    if (members.size() + warming.size() < running.size()) {
      Map<Member, List<Integer>> next =
          LaneBalancer.deal(lanes, speedsOf(running), preferences(running));
      running.stream()
          .filter(member -> !dealt.containsKey(member))
          .forEach(member -> warming.putIfAbsent(member, next.getOrDefault(member, List.of())));
    }
  }

  private boolean isReady(Member member) {
    return dealt.containsKey(member)
        || !trainedBy(member).isEmpty()
        || (warming.containsKey(member)
            && (warming.get(member).isEmpty() || resultOf(member.task()) != null));
  }

  private void redeal(List<Member> members, boolean training) {
    Map<Member, List<Integer>> before = dealt;
    Map<Member, Double> oldSpeeds = speeds;
    speeds = speedsOf(members);
    dealt = LaneBalancer.deal(lanes, speeds, preferences(members));
    warming.keySet().removeAll(members);
    if (!training || before.isEmpty() || dealt.isEmpty()) {
      return;
    }
    speeds.forEach(
        (member, speed) -> {
          String name = member.task().name;
          if (!before.containsKey(member)) {
            eventLog.note(
                JobEvent.Type.RESCALE,
                name,
                "%s joined, with %s.".formatted(name, laneCount(member)));
          } else if (speed < oldSpeeds.getOrDefault(member, 1.0)) {
            eventLog.note(
                JobEvent.Type.RESCALE,
                name,
                "%s runs at %s%% of the others' speed, and keeps %s."
                    .formatted(name, Math.round(speed * 100), laneCount(member)));
          }
        });
    List<String> left =
        before.keySet().stream()
            .filter(member -> !dealt.containsKey(member))
            .map(member -> member.task().name)
            .toList();
    if (!left.isEmpty()) {
      eventLog.note(
          JobEvent.Type.RESCALE,
          "The lanes of %s moved; training goes on with %s."
              .formatted(String.join(", ", left), HumanReadable.count(dealt.size(), "worker")));
    }
  }

  /** A newcomer's claim on what it has read comes first; then what each worker has now. */
  private Map<Member, List<Integer>> preferences(List<Member> members) {
    Map<Member, List<Integer>> held = new LinkedHashMap<>(warming);
    members.forEach(
        member -> held.putIfAbsent(member, dealt.getOrDefault(member, trainedBy(member))));
    return held;
  }

  /** What a worker says that it trains, which under a new master is what the last one dealt it. */
  private static List<Integer> trainedBy(Member member) {
    TaskState.Worker state = member.task().workerState();
    return state == null ? List.of() : state.lanes();
  }

  private Map<Member, Double> speedsOf(List<Member> members) {
    return members.stream()
        .collect(
            Collectors.toMap(
                member -> member,
                member -> stragglers.speedOf(member.task()),
                (a, b) -> a,
                LinkedHashMap::new));
  }

  private String laneCount(Member member) {
    return HumanReadable.count(lanesOf(member.task()).size(), "lane");
  }
}
