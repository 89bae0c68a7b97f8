package io.weft.am.coordinator.builtin;

import static java.util.Objects.requireNonNull;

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
 * checkpoint. That is the newest or, once training is over, the one that is <em>pinned</em> to be
 * published.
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
  private @Nullable CheckpointRef pinned;

  /**
   * Whether they load the pinned checkpoint only because they had gone past it, and not for a
   * fault.
   */
  private boolean goesBack;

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
    return hasServed && !goesBack && !(state instanceof Serving);
  }

  /** From now on they hold this checkpoint. Unless they hold it now, they load it. */
  void pin(CheckpointRef checkpoint, boolean isHeld) {
    pinned = checkpoint;
    if (!isHeld) {
      goesBack = state instanceof Serving;
      state = new Broken();
    }
  }

  /** False once the pinned checkpoint has been found damaged. */
  boolean isPinned() {
    return pinned != null;
  }

  /** Whether they hold, or are loading, an earlier checkpoint than the newest. */
  boolean isBehind() {
    return pinned != null && pinned.step() < requireNonNull(checkpoints.completed.newest()).step();
  }

  /** Whether a generation is the present one. */
  boolean isCurrent(long generation) {
    return (state instanceof Serving serving ? serving.loaded() : state) instanceof Loading loading
        && loading.generation() == generation;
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
      goesBack = false;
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
      CheckpointRef from = pinned == null ? checkpoints.completed.newest() : pinned;
      context.log(
          "The servers hold no common model, so all start from %s.",
          from == null ? "nothing" : from.path());
      state = new Loading(context.nextStamp(), from);
    }
  }

  Assignment assignmentOf(
      Task server, Schedule schedule, Assignment.@Nullable Cut cut, @Nullable String export) {
    State current = state instanceof Serving serving ? serving.loaded() : state;
    if (!(current instanceof Loading load)) {
      return new Assignment.Idle();
    }
    String from = load.from() == null ? null : load.from().path();
    Assignment.Cut due = state instanceof Serving ? cut : null;
    return new Assignment.Serve(
        load.generation(),
        server.index,
        size(),
        schedule,
        from,
        due,
        state instanceof Serving ? export : null);
  }

  private void watch(Loading loading) {
    for (TaskState.Server server : states()) {
      if (loading.from() != null
          && server.generation() == loading.generation()
          && server.stage() instanceof Stage.Damaged damage) {
        checkpoints.completed.onDamaged(loading.from(), damage.message());
        state = new Broken();
        pinned = null;
        goesBack = false;
        return;
      }
    }
    if (allHold(loading)) {
      if (!goesBack) {
        checkpoints.completed.onRestored(loading.from(), hasServed);
      }
      goesBack = false;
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
