package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.checkpoints.CheckpointCoordinator;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.control.Assignment;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.control.TaskState.Stage;
import io.weft.core.net.Address;
import io.weft.core.training.Schedule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Manages the job's servers as a group. They hold a model together only within a
 * <em>generation</em>: when any of them is lost, all of them start a new one from the same
 * checkpoint.
 *
 * <pre>
 * Unseen  -> Serving  all still serve one generation of an earlier master's
 * Unseen  -> Broken   they do not
 * Broken  -> Loading  all run, and no commit is about to change the newest checkpoint
 * Loading -> Serving  all have loaded it
 * Loading -> Broken   it is damaged
 * any     -> Broken   a server does not run
 * </pre>
 */
final class ServerGroup {
  private sealed interface State {}

  private record Unseen() implements State {}

  private record Broken() implements State {}

  private record Loading(long generation, @Nullable CheckpointRef from) implements State {}

  private record Serving(Loading loaded, Assignment.Servers servers) implements State {}

  private final CoordinatorContext context;
  private final List<Task> servers;
  private final CheckpointCoordinator checkpoints;
  private State state = new Unseen();
  private boolean hasServed;

  ServerGroup(
      CoordinatorContext context,
      TaskRegistry registry,
      CheckpointCoordinator checkpoints,
      boolean hasServed) {
    this.context = context;
    this.servers = registry.of(Role.SERVER);
    this.checkpoints = checkpoints;
    this.hasServed = hasServed;
  }

  int size() {
    return servers.size();
  }

  /** Null unless every server holds the same generation's model. */
  Assignment.@Nullable Servers serving() {
    return state instanceof Serving serving ? serving.servers() : null;
  }

  /** Whether the job has had a model, and now lacks it. */
  boolean isRecovering() {
    return hasServed && !(state instanceof Serving);
  }

  boolean isFinished() {
    return state instanceof Serving
        && states().stream().allMatch(server -> server.stage() instanceof Stage.Finished);
  }

  /** Whether every server stands at the end of an epoch, in a job that stops early. */
  boolean haveEnded(int epoch, Schedule schedule) {
    Stage end = epoch == schedule.epochs() ? new Stage.Finished() : new Stage.EpochEnded(epoch);
    return state instanceof Serving
        && states().stream().allMatch(server -> server.stage().equals(end));
  }

  /** The running servers' states, in order. */
  List<TaskState.Server> states() {
    return servers.stream().flatMap(task -> task.state(TaskState.Server.class).stream()).toList();
  }

  /** Must run after every event, so that no server's restart goes unseen. */
  void checkForLosses() {
    if (states().size() < size()) {
      state = new Broken();
    }
  }

  /** Moves towards a generation that all serve. */
  void reconcile() {
    if (states().size() < size()) {
      return;
    }
    if (state instanceof Unseen) {
      Loading earlier = new Loading(states().get(0).generation(), null);
      state = allHold(earlier) ? serve(earlier) : new Broken();
    }
    if (state instanceof Loading loading) {
      watch(loading);
    }
    if (state instanceof Broken && !checkpoints.isCommitting() && !context.isDecided()) {
      CheckpointRef from = checkpoints.completed.newest();
      context.log(
          "The servers hold no common model, so all start from %s.",
          from == null ? "nothing" : from.path());
      state = new Loading(context.nextStamp(), from);
    }
  }

  Assignment assignmentOf(Task server, Schedule schedule, Assignment.@Nullable Cut cut) {
    State current = state instanceof Serving serving ? serving.loaded() : state;
    if (!(current instanceof Loading load)) {
      return new Assignment.Idle();
    }
    String from = load.from() == null ? null : load.from().path();
    Assignment.Cut due = state instanceof Serving ? cut : null;
    return new Assignment.Serve(load.generation(), server.index, size(), schedule, from, due);
  }

  private void watch(Loading loading) {
    for (TaskState.Server server : states()) {
      if (loading.from() != null
          && server.generation() == loading.generation()
          && server.stage() instanceof Stage.Damaged damage) {
        checkpoints.completed.onDamaged(loading.from(), damage.message());
        state = new Broken();
        return;
      }
    }
    if (allHold(loading)) {
      checkpoints.completed.onRestored(loading.from(), hasServed);
      state = serve(loading);
    }
  }

  private boolean allHold(Loading loading) {
    return states().stream()
        .allMatch(
            server ->
                server.generation() == loading.generation()
                    && (server.stage() instanceof Stage.Serving
                        || server.stage() instanceof Stage.EpochEnded
                        || server.stage() instanceof Stage.Finished));
  }

  private Serving serve(Loading loaded) {
    List<Address> addresses =
        servers.stream().flatMap(task -> task.serverAddress().stream()).toList();
    context.log("The servers at %s serve generation %s.", addresses, loaded.generation());
    hasServed = true;
    return new Serving(loaded, new Assignment.Servers(loaded.generation(), addresses));
  }
}
