package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Clock;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.settings.Settings;
import java.util.List;
import java.util.Map;

/**
 * The coordinator's parts for a job of three workers and six lanes, on a clock that the test moves.
 */
public final class ThreeWorkers implements Clock {
  public final CoordinatorContext context;
  public final TaskRegistry registry;
  public final RestartPolicy restartPolicy;
  public long now;

  /** For how long the master has been frozen, which only the wall clock shows. */
  public long frozen;

  public ThreeWorkers(WorkerCoupling coupling) {
    Settings settings = new Settings(Map.of("weft.workers", "3", "weft.lanes", "6"));
    MasterSnapshot snapshot = MasterSnapshot.initial(0);
    context = new CoordinatorContext(settings, this, 1, snapshot);
    TaskManager tasks = new TaskManager(context, coupling, snapshot, Map.of());
    registry = tasks.registry;
    restartPolicy = tasks.restartPolicy;
  }

  /** Has a worker run in the given state, on a node of its own. */
  public Task run(int index, TaskState state) {
    Task task = registry.of(Role.WORKER).get(index);
    Container container =
        task.container().orElse(new Container("container" + index, "node" + index));
    container.report =
        new Message.AgentReport(container.id, task.name, 1, List.of(), 1, 2, state, null);
    registry.place(task, new TaskLifecycle.Running(container, 0, 1, state));
    return task;
  }

  /** Takes a task's container away, at no charge. */
  public void lose(Task task) {
    registry.vacate(task, new TaskLifecycle.Unplaced(0), "the test says so");
  }

  /** The actions of this type since the last call. All others are dropped. */
  public <T extends Action> List<T> take(Class<T> type) {
    return context.takeActions().stream().filter(type::isInstance).map(type::cast).toList();
  }

  @Override
  public long awake() {
    return now;
  }

  @Override
  public long wall() {
    return now + frozen;
  }
}
