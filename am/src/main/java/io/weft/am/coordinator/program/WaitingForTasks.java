package io.weft.am.coordinator.program;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskLifecycle;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.control.Role;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * No program runs. It starts once there are tasks enough, after a short wait for workers that are
 * about to come.
 */
record WaitingForTasks(
    CoordinatorContext context,
    TaskRegistry registry,
    boolean hasRun,
    long since,
    Supplier<ProgramState> restore)
    implements ProgramState {
  private static final Duration FIRST_WAIT = Duration.ofSeconds(5);
  private static final Duration RESTART_WAIT = Duration.ofSeconds(3);

  @Override
  public ProgramState advance(boolean stopping) {
    return stopping
            || registry.all().stream().anyMatch(Task::mustLeave)
            || registry.shortfall(true) != null
            || isWorthWaiting()
        ? this
        : restore.get();
  }

  @Override
  public String activity() {
    return "gathering the program's tasks";
  }

  /**
   * Whether to wait a little for more workers. Before the first run the job waits for any that are
   * missing. Later it waits only for one that is restarting in its container.
   */
  private boolean isWorthWaiting() {
    if (!hasRun) {
      return !context.hasPassed(FIRST_WAIT, since)
          && registry.running(Role.WORKER).size() < registry.workersWanted();
    }
    return !context.hasPassed(RESTART_WAIT, since)
        && registry.of(Role.WORKER).stream()
            .map(Task::lifecycle)
            .anyMatch(
                it ->
                    it instanceof TaskLifecycle.BackingOff || it instanceof TaskLifecycle.Starting);
  }
}
