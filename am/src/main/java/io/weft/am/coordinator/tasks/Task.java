package io.weft.am.coordinator.tasks;

import com.google.common.collect.Comparators;
import io.weft.am.coordinator.common.Backoff;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.net.Address;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * A worker or a server, with its budget of restarts. A task outlives its processes and containers.
 * Each of its processes is an <em>incarnation</em>, with a number above that of every earlier one.
 * Only this package changes a task's {@link TaskLifecycle}.
 */
public final class Task {
  private static final Duration BUDGET_WINDOW = Duration.ofHours(1);
  private static final Duration FIRST_BACKOFF = Duration.ofMillis(500);
  private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(30);

  public final Role role;
  public final int index;
  public final String name;
  TaskLifecycle lifecycle = new TaskLifecycle.Unplaced(0);
  int restarts;
  boolean isSurplus;

  /** The wall times of the failures that count against the budget. */
  private final List<Long> failures = new ArrayList<>();

  /** The newest incarnation whose failure has been counted. */
  private long charged;

  /** Failures in a row with no healthy stretch between them. */
  private int streak;

  Task(Role role, int index) {
    this.role = role;
    this.index = index;
    this.name = role.taskName(index);
  }

  Task(MasterSnapshot.TaskEntry entry) {
    this(entry.role(), entry.index());
    failures.addAll(entry.failures());
    restarts = entry.restarts();
    charged = entry.charged();
    isSurplus = entry.surplus();
    if (entry.retired()) {
      lifecycle = new TaskLifecycle.Retired();
    }
  }

  public MasterSnapshot.TaskEntry snapshot() {
    String container = container().map(held -> held.id).orElse(null);
    return new MasterSnapshot.TaskEntry(
        role, index, container, isRetired(), isSurplus, restarts, List.copyOf(failures), charged);
  }

  public TaskLifecycle lifecycle() {
    return lifecycle;
  }

  public Optional<Container> container() {
    return lifecycle instanceof TaskLifecycle.Placed placed
        ? Optional.of(placed.container())
        : Optional.empty();
  }

  public boolean isRunning() {
    return lifecycle instanceof TaskLifecycle.Running;
  }

  /** Whether the task is running, and its process is the given incarnation. */
  public boolean isRunning(long incarnation) {
    return isRunning() && incarnation() == incarnation;
  }

  public boolean isRetired() {
    return lifecycle instanceof TaskLifecycle.Retired;
  }

  /** Whether it is well, but must give its container up: to YARN, or as the job is scaled down. */
  public boolean mustLeave() {
    return isSurplus || preemption().isPresent();
  }

  public Optional<Container.Preemption> preemption() {
    return container().map(held -> held.preemption);
  }

  /** For how long its running process has not been heard from, or has been seen frozen. */
  public Duration silence(long now) {
    return Duration.ofMillis(
        container()
            .filter(held -> isRunning())
            .map(
                held ->
                    now
                        - Math.min(
                            held.processHeardAt, Objects.requireNonNullElse(held.frozenSince, now)))
            .orElse(0L));
  }

  /** The incarnation of the running process, or 0 if none runs. */
  public long incarnation() {
    return lifecycle instanceof TaskLifecycle.Running running ? running.incarnation() : 0;
  }

  /** What the running process last reported, if that is of the given type. */
  public <T extends TaskState> Optional<T> state(Class<T> type) {
    return lifecycle instanceof TaskLifecycle.Running running && type.isInstance(running.state())
        ? Optional.of(type.cast(running.state()))
        : Optional.empty();
  }

  /** Where the task listens, if it is a running parameter server or aggregator. */
  public Optional<Address> serverAddress() {
    return state(TaskState.Server.class)
        .map(server -> new Address(container().orElseThrow().host(), server.port()));
  }

  /** What this master last told the task to do. */
  public Optional<Message.Orders> orders() {
    return container().map(held -> held.orders);
  }

  public int restarts() {
    return restarts;
  }

  /** Whether it has no container, and its pause before asking for one is over. */
  boolean isDueForContainer(long now) {
    return lifecycle instanceof TaskLifecycle.Unplaced unplaced && unplaced.notBefore() <= now;
  }

  boolean wasCharged(long incarnation) {
    return incarnation != 0 && incarnation <= charged;
  }

  /** Counts a failure, and returns how many there have been within the hour. */
  int charge(long wallTime, long incarnation, boolean afterHealthyStretch) {
    failures.removeIf(time -> wallTime - time >= BUDGET_WINDOW.toMillis());
    failures.add(wallTime);
    charged = Math.max(charged, incarnation);
    streak = afterHealthyStretch ? 1 : streak + 1;
    return failures.size();
  }

  boolean isCrashLooping() {
    return streak > 1;
  }

  /** The pause before its next process. There is none after a lone failure. */
  Duration backoff() {
    return Comparators.min(Backoff.after(streak - 1, FIRST_BACKOFF), LONGEST_BACKOFF);
  }
}
