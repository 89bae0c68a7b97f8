package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.control.Assignment;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.net.Address;
import io.weft.core.training.Schedule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The servers of a job that only scores. They hold one saved model at a time, and change nothing in
 * it. So one that is lost loads its own part again, and the others keep theirs.
 */
final class ReadOnlyServers {
  /** They apply no batches. */
  private static final Schedule NO_TRAINING = new Schedule(1, 1, 1, 1);

  private final CoordinatorContext context;
  private final List<Task> servers;
  private @Nullable String model;
  private long generation;

  ReadOnlyServers(CoordinatorContext context, TaskRegistry registry) {
    this.context = context;
    servers = registry.of(Role.SERVER);
  }

  boolean areAny() {
    return !servers.isEmpty();
  }

  /** Has them load the model with this name in {@code JobFiles}, in place of any other. */
  void load(String name) {
    model = name;
    generation = context.nextStamp();
  }

  /** Null unless all hold the model. */
  Assignment.@Nullable Servers serving() {
    List<Address> addresses =
        servers.stream()
            .filter(
                task ->
                    task.state(TaskState.Server.class)
                        .filter(
                            state ->
                                state.generation() == generation
                                    && state.stage() instanceof TaskState.Stage.Serving)
                        .isPresent())
            .flatMap(task -> task.serverAddress().stream())
            .toList();
    return areAny() && addresses.size() == servers.size()
        ? new Assignment.Servers(generation, addresses)
        : null;
  }

  Assignment assignmentOf(Task server) {
    return model == null
        ? new Assignment.Idle()
        : new Assignment.Serve(generation, server.index, servers.size(), NO_TRAINING, model, null);
  }
}
