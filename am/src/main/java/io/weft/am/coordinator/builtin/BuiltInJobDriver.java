package io.weft.am.coordinator.builtin;

import static io.weft.core.HumanReadable.count;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.driver.JobDriver;
import io.weft.am.coordinator.driver.OutputStagingFolder;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.control.Assignment;
import io.weft.core.control.Role;
import io.weft.core.features.Encoding;
import io.weft.core.settings.Options;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the drivers of Weft's own workers share: the input's lanes, which move between workers, and
 * the limit on bad rows.
 */
abstract class BuiltInJobDriver implements JobDriver {
  static final String READING = "reading the input";
  static final String LOADING = "loading the model into the servers";

  final CoordinatorContext context;
  final TaskRegistry registry;
  final OutputStagingFolder output;
  final LaneAssigner assigner;

  /** The rows that all lanes together have skipped. */
  long badRows;

  /** The lines of a table that are no rows, in all lanes together. */
  long skippedLines;

  private String firstBadRow = "";

  BuiltInJobDriver(Dependencies dependencies) {
    context = dependencies.context();
    registry = dependencies.registry();
    output = dependencies.output();
    assigner = new LaneAssigner(context, registry);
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

  void countBadRows(long rows, @Nullable String first, long lines) {
    skippedLines += lines;
    badRows += rows;
    firstBadRow = firstBadRow.isEmpty() && first != null ? first : firstBadRow;
  }

  /** Fails the job if there are more than {@code --max-bad-rows}, and warns if there are any. */
  void checkBadRows() {
    int allowed = context.get(Options.MAX_BAD_ROWS);
    String rows = count(badRows, "bad row");
    if (badRows > allowed) {
      context.fail(
          "The input has %s, and --max-bad-rows is %s. One of them: %s",
          rows, allowed, firstBadRow);
    } else if (badRows > 0) {
      context.warn("Skipped %s, such as %s", rows, firstBadRow);
    }
    if (skippedLines > 0) {
      context.warn(
          "Passed over %s that held no row: titles, comments, empty rows or repeats of the header.",
          count(skippedLines, "line"));
    }
  }
}
