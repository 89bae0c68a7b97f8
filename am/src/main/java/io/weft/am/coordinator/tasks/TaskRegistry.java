package io.weft.am.coordinator.tasks;

import static io.weft.core.HumanReadable.count;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.features.Encoding;
import io.weft.core.settings.Options;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that should run, the container that each has, and the orders that each was sent. A
 * container belongs to at most one task, and is given back to YARN when its task leaves it.
 */
public final class TaskRegistry {
  private final CoordinatorContext context;
  private final WorkerCoupling coupling;
  private final List<Task> servers = new ArrayList<>();
  private final List<Task> workers = new ArrayList<>();
  private final Map<String, Task> byContainer = new HashMap<>();

  TaskRegistry(CoordinatorContext context, WorkerCoupling coupling, MasterSnapshot snapshot) {
    this.context = context;
    this.coupling = coupling;
    snapshot.tasks().forEach(entry -> of(entry.role()).add(new Task(entry)));
    if (snapshot.tasks().isEmpty()) {
      for (int i = 0; i < context.get(Options.SERVERS); i++) {
        servers.add(new Task(Role.SERVER, i));
      }
      scale(context.get(Options.WORKERS).max());
    }
  }

  /** In order of index. */
  public List<Task> of(Role role) {
    return role == Role.SERVER ? servers : workers;
  }

  /** The workers, and then the servers. */
  public List<Task> all() {
    List<Task> all = new ArrayList<>(workers);
    all.addAll(servers);
    return all;
  }

  public List<Task> running(Role role) {
    return of(role).stream().filter(Task::isRunning).toList();
  }

  /** How many workers have not spent their restarts. */
  public int workersWanted() {
    return (int) workers.stream().filter(task -> !task.isRetired()).count();
  }

  /** What the job lacks, such as "got 3 of 8 workers and 1 of 1 server"; null if nothing. */
  public @Nullable String shortfall(boolean started) {
    int haveWorkers = running(Role.WORKER).size();
    int haveServers = running(Role.SERVER).size();
    int needWorkers = Math.max(haveWorkers, workersNeeded(started));
    if (haveWorkers == needWorkers && haveServers == servers.size()) {
      return null;
    }
    String got = "got %s of %s".formatted(haveWorkers, count(needWorkers, "worker"));
    return servers.isEmpty()
        ? got
        : "%s and %s of %s".formatted(got, haveServers, count(servers.size(), "server"));
  }

  /** Whether YARN has said that it will take one of the containers back. */
  public boolean isBeingPreempted() {
    return containers().anyMatch(container -> container.preemption != null);
  }

  /** Why the job cannot have this many workers, if it cannot. */
  public Optional<String> refusalToScale(int wanted) {
    if (coupling == WorkerCoupling.FIXED_SHARES) {
      return Optional.of(
          "The ranks of a plain program each have a fixed share of the work, so it cannot be"
              + " scaled.");
    }
    boolean hasLanes = coupling == WorkerCoupling.LOOSE;
    int most = hasLanes ? context.get(Options.LANES) : Options.MAX_LANES;
    String refusal =
        hasLanes
            ? "The job has %s, so it can have from 1 to %s. For more, start it with more --lanes."
                .formatted(count(most, "lane"), count(most, "worker"))
            : "A program can have from 1 to %s.".formatted(count(most, "worker"));
    return wanted >= 1 && wanted <= most ? Optional.empty() : Optional.of(refusal);
  }

  /**
   * Adds workers under the lowest free names, or removes workers: first those that are not running,
   * then those with the highest indexes. Those of a program stay until {@link #removeSurplus}.
   */
  public void scale(int count) {
    Set<Integer> used = workers.stream().map(task -> task.index).collect(Collectors.toSet());
    IntStream.iterate(0, index -> index + 1)
        .filter(index -> !used.contains(index))
        .limit(Math.max(0, count - workersWanted()))
        .forEach(index -> workers.add(new Task(Role.WORKER, index)));
    workers.sort(Comparator.comparingInt(task -> task.index));
    workers.forEach(task -> task.isSurplus = false);
    workers.stream()
        .filter(task -> !task.isRetired())
        .sorted(Comparator.comparing((Task task) -> !task.isRunning()))
        .skip(count)
        .forEach(task -> task.isSurplus = true);
    removeSurplus(task -> coupling == WorkerCoupling.LOOSE || !task.isRunning());
  }

  void removeSurplus(Predicate<Task> mayLeave) {
    List<Task> leaving =
        workers.stream().filter(task -> task.isSurplus && mayLeave.test(task)).toList();
    leaving.forEach(task -> vacate(task, new TaskLifecycle.Retired(), "the job is scaled down"));
    workers.removeAll(leaving);
  }

  /** Sends a task its orders, under a new term, unless it has them already. */
  public void order(Task task, Assignment assignment, @Nullable Encoding encoding) {
    if (!(task.lifecycle instanceof TaskLifecycle.Placed placed)
        || placed.container().report == null) {
      return;
    }
    Container container = placed.container();
    Message.Orders old = container.orders;
    if (old == null || old.incarnation() != placed.incarnation()) {
      container.orderedAt = context.now();
    } else if (old.assignment().equals(assignment) && Objects.equals(old.encoding(), encoding)) {
      return;
    }
    container.orders =
        new Message.Orders(placed.incarnation(), context.nextStamp(), assignment, encoding);
    context.emit(new Action.Send(container.id, container.orders));
  }

  /** How many workers the job needs to start or, once it has started, to go on. */
  int workersNeeded(boolean started) {
    int least = Math.min(context.get(Options.WORKERS).min(), workers.size());
    return switch (coupling) {
      case LOOSE -> started ? 1 : least;
      case COLLECTIVE -> least;
      case FIXED_SHARES -> workers.size();
    };
  }

  /** Whether the job must go back to a checkpoint when it loses a task of this role. */
  boolean lossRollsBack(Role role) {
    return role == Role.SERVER || coupling != WorkerCoupling.LOOSE;
  }

  Optional<Task> in(String container) {
    return Optional.ofNullable(byContainer.get(container));
  }

  Stream<Container> containers() {
    return all().stream().flatMap(task -> task.container().stream());
  }

  void place(Task task, TaskLifecycle.Placed placed) {
    task.lifecycle = placed;
    byContainer.put(placed.container().id, task);
  }

  /** Gives the task's container back, if it has one. */
  void vacate(Task task, TaskLifecycle.Vacant next, String why) {
    task.container()
        .ifPresent(held -> release(held.id, "%s leaves it: %s".formatted(task.name, why)));
    task.lifecycle = next;
  }

  /** Gives a container back, which may be one that no task has. */
  void release(String container, String why) {
    byContainer.remove(container);
    context.log("Releasing %s, because %s.", container, why);
    context.emit(new Action.Release(container));
  }
}
