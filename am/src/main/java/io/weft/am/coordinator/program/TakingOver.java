package io.weft.am.coordinator.program;

import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Role;
import io.weft.core.control.RunSpec;
import io.weft.core.control.TaskState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * This master has not yet looked whether an earlier one left the program running. Agents repeat
 * their run and its cluster in each report, so the newest cluster that any of them names is the
 * group to take over.
 */
record TakingOver(
    TaskRegistry registry,
    Supplier<ProgramState> waitForTasks,
    Function<RankGroup, ProgramState> adopt)
    implements ProgramState {
  @Override
  public ProgramState advance(boolean stopping) {
    return registry.all().stream()
        .flatMap(task -> clusterOf(task).stream())
        .max(Comparator.comparingLong(ClusterSpec::generation))
        .map(this::groupOf)
        .map(adopt)
        .orElseGet(waitForTasks);
  }

  @Override
  public String activity() {
    return "starting";
  }

  private RankGroup groupOf(ClusterSpec cluster) {
    List<RankAssignment> ranks = new ArrayList<>();
    for (Role role : List.of(Role.WORKER, Role.SERVER)) {
      for (int rank = 0; rank < cluster.of(role).size(); rank++) {
        ranks.add(find(registry.of(role), cluster, rank));
      }
    }
    return new RankGroup(ranks, cluster);
  }

  /**
   * Finds the task whose agent runs this rank. If there is none, the rank goes to the task with the
   * same index, because a plain program's rank must stay with its task.
   */
  private static RankAssignment find(List<Task> tasks, ClusterSpec cluster, int rank) {
    for (Task task : tasks) {
      RunSpec run = task.state(TaskState.Program.class).map(TaskState.Program::run).orElse(null);
      if (run != null && run.rank() == rank && clusterOf(task).equals(Optional.of(cluster))) {
        return new RankAssignment.Run(task, task.incarnation(), run, null);
      }
    }
    return new RankAssignment.Unclaimed(tasks.get(Math.min(rank, tasks.size() - 1)), rank);
  }

  private static Optional<ClusterSpec> clusterOf(Task task) {
    return task.state(TaskState.Program.class).flatMap(state -> state.stage().startedIn());
  }
}
