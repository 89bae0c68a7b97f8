package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.training.Encoding;
import io.weft.core.training.TrainingMethod;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that should run and the containers that they have. Starting, replacing, growing and
 * shrinking are all the same thing: a task without a container asks for one.
 */
public final class TaskRegistry {
  private final CoordinatorContext context;
  private final List<Task> servers = new ArrayList<>();
  private final List<Task> workers = new ArrayList<>();
  private final Map<String, Task> byContainer = new HashMap<>();
  private final Map<Role, Integer> requested = new EnumMap<>(Role.class);

  /** Containers of an earlier master that its journal does not name, each with its node. */
  private final Map<String, String> strays = new TreeMap<>();

  public TaskRegistry(CoordinatorContext context, @Nullable MasterSnapshot snapshot) {
    this.context = context;
    if (snapshot == null) {
      for (int i = 0; i < context.settings().get(Options.SERVERS); i++) {
        servers.add(new Task(Role.SERVER, i));
      }
      scale(context.settings().get(Options.WORKERS).max());
    } else {
      snapshot.tasks().forEach(entry -> of(entry.role()).add(new Task(entry)));
    }
  }

  /** In order of index. */
  public List<Task> of(Role role) {
    return role == Role.SERVER ? servers : workers;
  }

  public List<Task> all() {
    List<Task> all = new ArrayList<>(workers);
    all.addAll(servers);
    return all;
  }

  public List<Task> running(Role role) {
    return of(role).stream().filter(Task::isRunning).toList();
  }

  /** The workers that have not spent their restarts. */
  public int workersWanted() {
    return (int) workers.stream().filter(task -> !task.isRetired()).count();
  }

  /** The workers without which the job cannot begin or, once it has, go on. */
  public int workersNeeded(boolean started) {
    if (started && context.jobType().work() != TrainingMethod.PROGRAM) {
      return 1;
    }
    // The ranks of a plain program each have work that no other will do.
    boolean plain =
        context.jobType().work() == TrainingMethod.PROGRAM
            && !context.settings().get(Options.FRAMEWORK).isCollective();
    return plain
        ? workers.size()
        : Math.min(context.settings().get(Options.WORKERS).min(), workers.size());
  }

  /** Whether an agent has yet to find this master, or a missing server may be in a stray. */
  public boolean isRejoining() {
    return byContainer.values().stream()
            .anyMatch(task -> task.lifecycle instanceof TaskLifecycle.Rejoining)
        || (!strays.isEmpty() && servers.stream().anyMatch(task -> task.container().isEmpty()));
  }

  /** Holds a container until its agent says which task it runs. Meanwhile no other is asked for. */
  void expectStray(String container, String node) {
    strays.put(container, node);
  }

  /** Gives a stray to the task that it runs, if that has no other container. */
  void maybeAdopt(String container, String taskName) {
    String node = strays.remove(container);
    if (node != null) {
      all().stream()
          .filter(
              task ->
                  task.name.equals(taskName) && task.lifecycle instanceof TaskLifecycle.Unplaced)
          .findAny()
          .ifPresent(
              task ->
                  place(
                      task,
                      new TaskLifecycle.Rejoining(new Container(container, node), context.now())));
    }
  }

  boolean isStray(String container) {
    return strays.containsKey(container);
  }

  void forgetStray(String container) {
    strays.remove(container);
  }

  void releaseStrays() {
    strays.keySet().forEach(container -> context.emit(new Action.Release(container)));
    strays.clear();
  }

  public @Nullable Task in(String container) {
    return byContainer.get(container);
  }

  public Optional<Container> container(String id) {
    return Optional.ofNullable(in(id)).flatMap(Task::container);
  }

  void place(Task task, TaskLifecycle.Placed standing) {
    task.lifecycle = standing;
    byContainer.put(standing.container().id, task);
  }

  /** Gives the task's container back, if it has one. */
  void vacate(Task task, TaskLifecycle next) {
    task.container()
        .ifPresent(
            container -> {
              byContainer.remove(container.id);
              context.emit(new Action.Release(container.id));
            });
    task.lifecycle = next;
  }

  public void onGranted(Event.Granted grant) {
    // The grant used a request up, whether or not it is still wanted.
    requested.remove(grant.role());
    of(grant.role()).stream()
        .filter(this::wantsContainer)
        .findFirst()
        .ifPresentOrElse(
            task -> {
              place(
                  task,
                  new TaskLifecycle.Launching(
                      new Container(grant.container(), grant.node()), context.now()));
              context.emit(new Action.Launch(grant.container(), task.name));
            },
            () -> context.emit(new Action.Release(grant.container())));
  }

  /** Adds workers under the lowest free names, or removes those that will be missed least. */
  public void scale(int count) {
    Set<Integer> used = workers.stream().map(task -> task.index).collect(Collectors.toSet());
    for (int index = 0, missing = count - workersWanted(); missing > 0; index++) {
      if (!used.contains(index)) {
        workers.add(new Task(Role.WORKER, index));
        missing--;
      }
    }
    workers.sort(Comparator.comparingInt(task -> task.index));
    List<Task> surplus =
        workers.stream()
            .filter(task -> !task.isRetired())
            .sorted(Comparator.comparing((Task task) -> !task.isRunning()))
            .skip(count)
            .toList();
    surplus.forEach(task -> vacate(task, new TaskLifecycle.Retired()));
    workers.removeAll(surplus);
  }

  /** Asks for what is missing, and returns whether anything is. */
  public boolean request() {
    boolean any = false;
    for (Role role : Role.values()) {
      Integer missing = (int) of(role).stream().filter(this::wantsContainer).count();
      if (!missing.equals(requested.put(role, missing))) {
        context.emit(new Action.Request(role, missing));
      }
      any |= missing > 0;
    }
    return any;
  }

  /** Sends a task its duty, under a new term, unless those are the orders that it has. */
  public void order(Task task, Assignment assignment, @Nullable Encoding encoding) {
    if (!(task.lifecycle instanceof TaskLifecycle.Placed placed)
        || placed.container().report == null) {
      return;
    }
    Container container = placed.container();
    Message.Orders old = container.orders;
    if (old == null || old.incarnation() != placed.incarnation()) {
      container.orderedAt = context.now();
    }
    if (old == null
        || old.incarnation() != placed.incarnation()
        || !old.assignment().equals(assignment)
        || !Objects.equals(old.encoding(), encoding)) {
      container.orders =
          new Message.Orders(placed.incarnation(), context.nextStamp(), assignment, encoding);
      context.emit(new Action.Send(container.id, container.orders));
    }
  }

  private boolean wantsContainer(Task task) {
    return strays.isEmpty()
        && task.lifecycle instanceof TaskLifecycle.Unplaced unplaced
        && unplaced.notBefore() <= context.now();
  }
}
