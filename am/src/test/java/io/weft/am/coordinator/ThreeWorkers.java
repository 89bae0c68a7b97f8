package io.weft.am.coordinator;

import io.weft.core.control.Recipe;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.settings.Settings;
import java.util.List;
import java.util.Map;

/** The coordinator's parts for a job of three workers, on a clock that the test moves. */
final class ThreeWorkers implements Clock {
  final Context context;
  final History history;
  final Roster roster;
  final Restarts restarts;
  long now;

  ThreeWorkers(Recipe recipe) {
    context =
        new Context(
            new Settings(Map.of("weft.workers", "3", "weft.framework", "pytorch")),
            recipe,
            this,
            1);
    history = new History(context, null);
    roster = new Roster(context, null);
    Blacklist blacklist =
        new Blacklist(context, history, new Inheritance(null, Map.of(), List.of()));
    restarts = new Restarts(context, roster, history, blacklist);
  }

  /** Has a worker run in the given state, on a node of its own. */
  Task run(int index, TaskState state) {
    Task task = roster.of(Role.WORKER).get(index);
    if (task.container().isEmpty()) {
      roster.place(
          task, new Standing.Launching(new Container("container" + index, "node" + index), 0));
    }
    task.standing = new Standing.Running(task.container().orElseThrow(), 0, 1, state);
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
