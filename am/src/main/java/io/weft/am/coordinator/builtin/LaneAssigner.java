package io.weft.am.coordinator.builtin;

import static io.weft.core.HumanReadable.count;
import static io.weft.core.status.JobEvent.Type.RESCALE;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.control.PassResult;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.settings.Options;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides which worker has which lanes. While any worker runs, each lane belongs to exactly one of
 * the <em>members</em>. A worker that arrives during training is not a member at first: it warms up
 * by reading the lanes that it will get, while their owners train on, and joins when it has them.
 */
final class LaneAssigner {
  /** One process of a worker. */
  record Member(Task task, long incarnation) {
    static Member of(Task task) {
      return new Member(task, task.incarnation());
    }
  }

  final int lanes;
  final StragglerDetector stragglers;

  private final CoordinatorContext context;
  private final TaskRegistry registry;

  /** The speeds by which the lanes were last assigned. */
  private Map<Member, Double> speeds = Map.of();

  private Map<Member, List<Integer>> assigned = Map.of();

  /** Newcomers, each with the lanes that it is reading. */
  private final Map<Member, List<Integer>> warming = new LinkedHashMap<>();

  LaneAssigner(CoordinatorContext context, TaskRegistry registry) {
    this.context = context;
    this.registry = registry;
    stragglers = new StragglerDetector(context);
    lanes = context.get(Options.LANES);
  }

  /** What a worker found under the orders that it has now, if it is done. */
  static @Nullable PassResult resultOf(Task worker) {
    return worker
        .state(TaskState.Worker.class)
        .filter(
            state -> worker.orders().filter(orders -> orders.term() == state.term()).isPresent())
        .map(TaskState.Worker::result)
        .orElse(null);
  }

  List<Task> members() {
    return assigned.keySet().stream().map(Member::task).toList();
  }

  List<Integer> lanesOf(Task worker) {
    return assigned.getOrDefault(Member.of(worker), List.of());
  }

  /** The lanes that a newcomer should read before it joins. */
  List<Integer> warmUpOf(Task worker) {
    return warming.getOrDefault(Member.of(worker), List.of());
  }

  /** Brings the assignment up to date. Unless {@code training}, newcomers join at once. */
  void reconcile(boolean training) {
    List<Member> running = registry.running(Role.WORKER).stream().map(Member::of).toList();
    warming.keySet().retainAll(running);
    List<Member> ready = running.stream().filter(this::isReady).toList();
    List<Member> members = training && !ready.isEmpty() ? ready : running;
    if (training) {
      stragglers.reconcile(members.stream().map(Member::task).toList());
    }
    Map<Member, Double> before = speeds;
    speeds = speedsOf(members);
    if (!speeds.equals(before)) {
      assigned = LaneBalancer.balance(lanes, speeds, preferences(members));
      warming.keySet().removeAll(members);
      if (training && !before.isEmpty() && !speeds.isEmpty()) {
        noteChanges(before);
      }
    }
    if (members.size() + warming.size() < running.size()) {
      Map<Member, List<Integer>> next =
          LaneBalancer.balance(lanes, speedsOf(running), preferences(running));
      next.keySet().removeAll(members);
      next.forEach(warming::putIfAbsent);
    }
  }

  private boolean isReady(Member member) {
    List<Integer> reading = warming.get(member);
    return assigned.containsKey(member)
        || !trainedBy(member).isEmpty()
        || (reading != null && (reading.isEmpty() || resultOf(member.task()) != null));
  }

  private void noteChanges(Map<Member, Double> before) {
    for (Map.Entry<Member, Double> now : speeds.entrySet()) {
      String name = now.getKey().task().name;
      String has = count(lanesOf(now.getKey().task()).size(), "lane");
      Double was = before.get(now.getKey());
      if (was == null) {
        context.events().add(RESCALE, name, "%s joined, with %s.".formatted(name, has));
      } else if (now.getValue() < was) {
        String speed = Math.round(now.getValue() * 100) + "% of the others' speed";
        context
            .events()
            .add(RESCALE, name, "%s runs at %s, and keeps %s.".formatted(name, speed, has));
      }
    }
    String left =
        Sets.difference(before.keySet(), speeds.keySet()).stream()
            .map(member -> member.task().name)
            .collect(Collectors.joining(", "));
    if (!left.isEmpty()) {
      String workers = count(speeds.size(), "worker");
      context.note(
          RESCALE, "The lanes of %s moved; training goes on with %s.".formatted(left, workers));
    }
  }

  /**
   * The lanes that each worker should keep if possible. A newcomer's claim to the lanes that it has
   * read ranks above the claim of their present owner.
   */
  private Map<Member, List<Integer>> preferences(List<Member> members) {
    Map<Member, List<Integer>> held = new LinkedHashMap<>(warming);
    members.forEach(
        member -> held.putIfAbsent(member, assigned.getOrDefault(member, trainedBy(member))));
    return held;
  }

  /**
   * The lanes that a worker reports that it is training. A new master learns the earlier assignment
   * from these.
   */
  private static List<Integer> trainedBy(Member member) {
    return member
        .task()
        .state(TaskState.Worker.class)
        .map(TaskState.Worker::lanes)
        .orElse(List.of());
  }

  private Map<Member, Double> speedsOf(List<Member> members) {
    return Maps.toMap(members, member -> stragglers.speedOf(member.task()));
  }
}
