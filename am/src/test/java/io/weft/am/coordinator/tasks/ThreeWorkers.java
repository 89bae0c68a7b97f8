package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.Clock;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.am.coordinator.common.RecoveredState;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.job.JobType;
import io.weft.core.settings.Settings;
import java.util.List;
import java.util.Map;

/** The coordinator's parts for a job of three workers, on a clock that the test moves. */
public final class ThreeWorkers implements Clock {
  public final CoordinatorContext context;
  public final EventLog eventLog;
  public final TaskRegistry registry;
  public final RestartPolicy restartPolicy;
  long now;

  public ThreeWorkers(JobType jobType) {
    context =
        new CoordinatorContext(
            new Settings(Map.of("weft.workers", "3", "weft.framework", "pytorch")),
            jobType,
            this,
            1);
    eventLog = new EventLog(context, null);
    registry = new TaskRegistry(context, null);
    Blacklist blacklist =
        new Blacklist(context, eventLog, new RecoveredState(null, Map.of(), List.of()));
    restartPolicy = new RestartPolicy(context, registry, eventLog, blacklist);
  }

  /** Has a worker run in the given state, on a node of its own. */
  public Task run(int index, TaskState state) {
    Task task = registry.of(Role.WORKER).get(index);
    if (task.container().isEmpty()) {
      registry.place(
          task, new TaskLifecycle.Launching(new Container("container" + index, "node" + index), 0));
    }
    task.lifecycle = new TaskLifecycle.Running(task.container().orElseThrow(), 0, 1, state);
    return task;
  }

  @Override
  public long awake() {
    return now;
  }

  @Override
  public long wall() {
    return now;
  }
}
