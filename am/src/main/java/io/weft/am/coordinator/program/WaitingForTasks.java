package io.weft.am.coordinator.program;

import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskLifecycle;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.HumanReadable;
import io.weft.core.control.Assignment;
import io.weft.core.control.Role;
import io.weft.core.status.JobEvent;
import java.time.Duration;
import java.util.List;

/** No program runs. Once there are tasks enough, each is given a rank. */
final class WaitingForTasks implements ProgramState {
  /** How long a group that could start waits for workers that are about to come. */
  private static final Duration AT_FIRST = Duration.ofSeconds(5);

  private static final Duration FOR_A_RESTART_IN_PLACE = Duration.ofSeconds(3);

  private final ProgramContext program;
  private final int restarts;
  private final long since;

  /** {@code restarts} is what the next run counts. */
  WaitingForTasks(ProgramContext program, int restarts) {
    this.program = program;
    this.restarts = restarts;
    this.since = program.context.now();
  }

  @Override
  public ProgramState advance() {
    TaskRegistry registry = program.registry;
    List<Task> workers = registry.running(Role.WORKER);
    if (program.stopping
        || workers.size() < registry.workersNeeded(true)
        || registry.running(Role.SERVER).size() < registry.of(Role.SERVER).size()
        || isWorthWaiting(workers)) {
      return this;
    }
    int before = program.workers().size();
    if (program.hasRun && workers.size() != before) {
      program.eventLog.note(
          JobEvent.Type.RESCALE,
          "The program goes on with %s, after %s."
              .formatted(HumanReadable.count(workers.size(), "worker"), before));
    }
    program.seats.clear();
    for (List<Task> tasks : List.of(workers, registry.of(Role.SERVER))) {
      for (int rank = 0; rank < tasks.size(); rank++) {
        program.seats.add(program.assigned(tasks.get(rank), rank, restarts));
      }
    }
    program.uploading.onNewCast();
    return new RestoringCheckpoint(program, restarts);
  }

  @Override
  public Assignment dutyOf(RankAssignment assigned) {
    return new Assignment.Idle();
  }

  @Override
  public String activity() {
    return "gathering the program's tasks";
  }

  private boolean isWorthWaiting(List<Task> running) {
    if (!program.hasRun) {
      return running.size() < program.registry.workersWanted()
          && !program.context.hasPassed(AT_FIRST, since);
    }
    return !program.context.hasPassed(FOR_A_RESTART_IN_PLACE, since)
        && program.registry.of(Role.WORKER).stream()
            .anyMatch(
                task ->
                    task.lifecycle instanceof TaskLifecycle.Resting
                        || task.lifecycle instanceof TaskLifecycle.Starting);
  }
}
