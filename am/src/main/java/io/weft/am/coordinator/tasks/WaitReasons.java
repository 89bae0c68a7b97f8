package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.HumanReadable;
import io.weft.core.control.Role;
import io.weft.core.job.ContainerShape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says why the job lacks the tasks that it lacks. */
public final class WaitReasons {
  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final Blacklist blacklist;
  private final Registrations registrations;
  private final OversizedRequests oversized;
  private @Nullable ContainerShape headroom;

  public WaitReasons(
      CoordinatorContext context,
      TaskRegistry registry,
      Blacklist blacklist,
      Registrations registrations,
      OversizedRequests oversized) {
    this.oversized = oversized;
    this.registrations = registrations;
    this.context = context;
    this.registry = registry;
    this.blacklist = blacklist;
  }

  public void onHeadroom(ContainerShape room) {
    headroom = room;
  }

  /** A sentence for each kind of wait; none if every task runs. */
  public List<String> describe() {
    List<String> reasons = new ArrayList<>();
    for (Role role : Role.values()) {
      long ungranted =
          count(
              role,
              lifecycle ->
                  lifecycle instanceof TaskLifecycle.Unplaced unplaced
                      && unplaced.notBefore() <= context.now());
      if (ungranted > 0) {
        reasons.add(ungranted(role, ungranted));
      }
      maybeAdd(
          reasons,
          role,
          "has a container, and its node is fetching files or checking GPUs",
          TaskLifecycle.Launching.class::isInstance);
      maybeAdd(reasons, role, "is starting its process", TaskLifecycle.Starting.class::isInstance);
      maybeAdd(
          reasons,
          role,
          "has yet to find the new master",
          TaskLifecycle.Rejoining.class::isInstance);
      maybeAdd(
          reasons,
          role,
          "pauses before another try",
          lifecycle ->
              lifecycle instanceof TaskLifecycle.Resting
                  || lifecycle instanceof TaskLifecycle.Condemned
                  || (lifecycle instanceof TaskLifecycle.Unplaced unplaced
                      && unplaced.notBefore() > context.now()));
    }
    reasons.addAll(obstacles());
    String unfit = blacklist.unfit().describe();
    if (!reasons.isEmpty() && !unfit.isEmpty()) {
      reasons.add("These nodes could not give the job their GPUs:" + unfit);
    }
    return reasons;
  }

  /** What keeps tasks from the job, other than a lack of room or of GPUs. */
  List<String> obstacles() {
    return Stream.concat(Stream.ofNullable(registrations.describe()), oversized.describe().stream())
        .toList();
  }

  private String ungranted(Role role, long count) {
    ContainerShape shape = ContainerShape.of(role, context.settings());
    String asked =
        "YARN has yet to grant %s (%s each)."
            .formatted(
                HumanReadable.count(count, role.word() + " container"), inWords(shape, shape));
    if (headroom == null) {
      return asked;
    }
    boolean fits = headroom.megabytes() >= shape.megabytes() && headroom.gpus() >= shape.gpus();
    return "%s The queue has %s left for this job%s."
        .formatted(
            asked,
            inWords(headroom, shape),
            fits ? ", but so far no one node has had the room" : "");
  }

  private void maybeAdd(
      List<String> reasons, Role role, String what, Predicate<TaskLifecycle> which) {
    List<Task> tasks =
        registry.of(role).stream().filter(task -> which.test(task.lifecycle)).toList();
    if (!tasks.isEmpty()) {
      reasons.add(
          "%s %s%s."
              .formatted(
                  tasks.get(0).name,
                  what,
                  tasks.size() == 1
                      ? ""
                      : ", like " + HumanReadable.count(tasks.size() - 1L, "other")));
    }
  }

  private long count(Role role, Predicate<TaskLifecycle> which) {
    return registry.of(role).stream().filter(task -> which.test(task.lifecycle)).count();
  }

  private static String inWords(ContainerShape room, ContainerShape asked) {
    return HumanReadable.size((long) room.megabytes() << 20)
        + ", "
        + HumanReadable.count(room.cores(), "core")
        + (asked.gpus() > 0 ? ", " + HumanReadable.count(room.gpus(), "GPU") : "");
  }
}
