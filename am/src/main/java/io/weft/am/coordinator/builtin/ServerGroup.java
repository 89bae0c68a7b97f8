package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.checkpoints.CompletedCheckpoints;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.control.Assignment;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.control.TaskState.Stage;
import io.weft.core.training.Schedule;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The servers, as one thing. They hold a model together only within a generation: when any of them
 * is lost, all of them start a new one from the same checkpoint.
 */
final class ServerGroup {
  private sealed interface State {}

  /** This master has not looked at the servers yet; they may be whole from an earlier one. */
  private record Unseen() implements State {}

  private record Broken() implements State {}

  private record Loading(long generation, @Nullable CheckpointRef from) implements State {}

  private record Serving(Assignment.Servers servers, @Nullable CheckpointRef from)
      implements State {}

  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final CompletedCheckpoints completed;
  private State state = new Unseen();
  private boolean hasServed;

  ServerGroup(
      CoordinatorContext context,
      TaskRegistry registry,
      CompletedCheckpoints completed,
      boolean hasServed) {
    this.context = context;
    this.registry = registry;

    this.completed = completed;
    this.hasServed = hasServed;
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

  /** The running servers' states, in order. */
  List<TaskState.Server> states() {
    return registry.of(Role.SERVER).stream()
        .map(Task::serverState)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Must run after every event, so that no server's restart goes unseen. */
  void noteLosses() {
    if (states().size() < registry.of(Role.SERVER).size()) {
      state = new Broken();
    }
  }

  /**
   * Moves towards a generation that all serve. It must wait while a commit may change the newest
   * checkpoint.
   */
  void reconcile(boolean mayLoad) {
    List<TaskState.Server> servers = states();
    if (servers.size() < registry.of(Role.SERVER).size()) {
      return;
    }
    if (state instanceof Unseen) {
      long generation = servers.get(0).generation();
      state = allHold(generation) ? new Serving(addresses(generation), null) : new Broken();
      hasServed |= state instanceof Serving;
    }
    if (state instanceof Loading loading) {
      watch(loading);
    }
    if (state instanceof Broken && mayLoad && context.failure() == null) {
      state = new Loading(context.nextStamp(), completed.newest());
    }
  }

  Assignment dutyOf(Task server, Schedule schedule, Assignment.@Nullable Cut cut) {
    int count = registry.of(Role.SERVER).size();
    if (state instanceof Loading loading) {
      return new Assignment.Serve(
          loading.generation(), server.index, count, schedule, pathOf(loading.from()), null);
    }
    if (state instanceof Serving serving) {
      return new Assignment.Serve(
          serving.servers().generation(),
          server.index,
          count,
          schedule,
          pathOf(serving.from()),
          cut);
    }
    return new Assignment.Idle();
  }

  private void watch(Loading loading) {
    CheckpointRef from = loading.from();
    for (TaskState.Server server : states()) {
      if (from != null
          && server.generation() == loading.generation()
          && server.stage() instanceof Stage.Damaged damage) {
        completed.onDamaged(from, damage.message());
        state = new Broken();
        return;
      }
    }
    if (!allHold(loading.generation())) {
      return;
    }
    completed.onRestored(from, hasServed);
    state = new Serving(addresses(loading.generation()), from);
    hasServed = true;
  }

  private boolean allHold(long generation) {
    return states().stream()
        .allMatch(
            server ->
                server.generation() == generation
                    && (server.stage() instanceof Stage.Serving
                        || server.stage() instanceof Stage.Finished));
  }

  private Assignment.Servers addresses(long generation) {
    return new Assignment.Servers(
        generation, registry.of(Role.SERVER).stream().map(Task::serverAddress).toList());
  }

  private static @Nullable String pathOf(@Nullable CheckpointRef checkpoint) {
    return checkpoint == null ? null : checkpoint.path();
  }
}
