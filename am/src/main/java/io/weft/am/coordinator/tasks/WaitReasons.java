package io.weft.am.coordinator.tasks;

import static io.weft.core.HumanReadable.count;
import static io.weft.core.HumanReadable.size;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.control.Role;
import io.weft.core.job.ContainerShape;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says in words why tasks are missing, for the status and for a job that gives up waiting. */
public final class WaitReasons {
  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final NodeHealthTracker nodes;
  private final UnregisteredContainers unregistered;
  private final ContainerAllocator allocator;
  private @Nullable ContainerShape headroom;

  WaitReasons(
      CoordinatorContext context,
      TaskRegistry registry,
      NodeHealthTracker nodes,
      UnregisteredContainers unregistered,
      ContainerAllocator allocator) {
    this.context = context;
    this.registry = registry;
    this.nodes = nodes;
    this.unregistered = unregistered;
    this.allocator = allocator;
  }

  /** Takes what YARN would still grant the job. */
  void onHeadroom(ContainerShape room) {
    headroom = room;
  }

  /** A sentence for each kind of wait; none if every task runs. */
  public List<String> describe() {
    List<String> reasons = new ArrayList<>();
    for (Role role : Role.values()) {
      List<Task> tasks = registry.of(role);
      long ungranted = tasks.stream().filter(task -> task.isDueForContainer(context.now())).count();
      if (ungranted > 0) {
        reasons.add(ungranted(role, ungranted));
      }
      Map<String, List<Task>> byWait = new LinkedHashMap<>();
      tasks.forEach(
          task -> byWait.computeIfAbsent(waitOf(task), unused -> new ArrayList<>()).add(task));
      byWait.remove("");
      byWait.forEach(
          (wait, same) -> {
            String others = same.size() == 1 ? "" : ", like " + count(same.size() - 1L, "other");
            reasons.add("%s %s%s.".formatted(same.get(0).name, wait, others));
          });
    }
    obstacles().forEach(reasons::add);
    String gpus = nodes.describeGpuFailures();
    if (!reasons.isEmpty() && !gpus.isEmpty()) {
      reasons.add("These nodes could not give the job their GPUs:" + gpus);
    }
    return reasons;
  }

  /** For a job that has waited too long: what stood in its way, or else what to try. */
  String explainTimeout() {
    String gpus = nodes.describeGpuFailures();
    List<String> reasons = new ArrayList<>(obstacles().toList());
    if (!gpus.isEmpty()) {
      reasons.add("These nodes could not give it their GPUs:" + gpus);
    }
    return reasons.isEmpty()
        ? "Ask for less, allow fewer with --workers MIN:MAX, or use a queue with room."
        : String.join(" ", reasons);
  }

  /** What keeps tasks from the job, other than a lack of room or of GPUs. */
  private Stream<String> obstacles() {
    return Stream.concat(
        unregistered.describe(registry.all()).stream(), allocator.describeTooLarge());
  }

  /** Empty for a task that waits for nothing, or only for YARN. */
  private String waitOf(Task task) {
    if (task.lifecycle instanceof TaskLifecycle.Launching) {
      return "has a container, and its node is fetching files or checking GPUs";
    } else if (task.lifecycle instanceof TaskLifecycle.Starting) {
      return "is starting its process";
    } else if (task.lifecycle instanceof TaskLifecycle.Rejoining) {
      return "has yet to find the new master";
    }
    boolean pauses =
        !task.isRunning() && !task.isRetired() && !task.isDueForContainer(context.now());
    return pauses ? "pauses before another try" : "";
  }

  private String ungranted(Role role, long missing) {
    ContainerShape shape = ContainerShape.of(role, context.settings());
    String containers = count(missing, role.word() + " container");
    String asked =
        "YARN has yet to grant %s (%s each).".formatted(containers, inWords(shape, shape));
    if (headroom == null) {
      return asked;
    }
    boolean fits = headroom.megabytes() >= shape.megabytes() && headroom.gpus() >= shape.gpus();
    String but = fits ? ", but so far no one node has had the room" : "";
    return "%s The queue has %s left for this job%s."
        .formatted(asked, inWords(headroom, shape), but);
  }

  private static String inWords(ContainerShape room, ContainerShape asked) {
    String gpus = asked.gpus() > 0 ? ", " + count(room.gpus(), "GPU") : "";
    return size((long) room.megabytes() << 20) + ", " + count(room.cores(), "core") + gpus;
  }
}
