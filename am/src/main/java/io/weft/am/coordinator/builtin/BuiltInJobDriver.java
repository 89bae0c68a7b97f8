package io.weft.am.coordinator.builtin;

import static io.weft.core.HumanReadable.count;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.driver.DriverContext;
import io.weft.am.coordinator.driver.JobDriver;
import io.weft.am.coordinator.driver.OutputStagingFolder;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.control.Assignment;
import io.weft.core.control.Role;
import io.weft.core.training.Encoding;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the drivers of Weft's own workers share: the input's lanes, which move between workers. */
abstract class BuiltInJobDriver implements JobDriver {
  final CoordinatorContext context;
  final TaskRegistry registry;
  final OutputStagingFolder output;
  final LaneAssigner assigner;

  BuiltInJobDriver(DriverContext parts) {
    context = parts.context();
    registry = parts.registry();
    output = parts.output();
    assigner = new LaneAssigner(context, registry);
  }

  @Override
  public String firstActivity() {
    return "Reading the input";
  }

  @Override
  public Optional<String> refusalToScale(int workers) {
    return workers >= 1 && workers <= assigner.lanes
        ? Optional.empty()
        : Optional.of(
            "The job has %s, so it can have from 1 to %s. For more, start it with more --lanes."
                .formatted(count(assigner.lanes, "lane"), count(assigner.lanes, "worker")));
  }

  @Override
  public List<Integer> lanesOf(Task task) {
    return assigner.lanesOf(task);
  }

  @Override
  public double speedOf(Task task) {
    return assigner.stragglers.speedOf(task);
  }

  /** Gives the running tasks of a role their assignments, and has the others wait. */
  void order(Role role, Function<Task, Assignment> assignmentOf, @Nullable Encoding encoding) {
    for (Task task : registry.of(role)) {
      registry.order(
          task, task.isRunning() ? assignmentOf.apply(task) : new Assignment.Idle(), encoding);
    }
  }
}
