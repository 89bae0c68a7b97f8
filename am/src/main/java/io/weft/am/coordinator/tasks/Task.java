package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.net.Address;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A worker or a server, which outlives its processes and its containers, and its restart budget.
 */
public final class Task {
  private static final Duration BUDGET_WINDOW = Duration.ofHours(1);
  private static final Duration FIRST_BACK_OFF = Duration.ofMillis(500);
  private static final Duration LONGEST_BACK_OFF = Duration.ofSeconds(30);

  public final Role role;
  public final int index;
  public final String name;
  public TaskLifecycle lifecycle = new TaskLifecycle.Unplaced(0);

  private final List<Long> failures = new ArrayList<>();
  private int restarts;
  private long charged;

  /** Failures in a row with no healthy stretch between them. */
  private int streak;

  public Task(Role role, int index) {
    this.role = role;
    this.index = index;
    this.name = role.taskName(index);
  }

  Task(MasterSnapshot.TaskEntry entry) {
    this(entry.role(), entry.index());
    failures.addAll(entry.failures());
    restarts = entry.restarts();
    charged = entry.charged();
    if (entry.retired()) {
      lifecycle = new TaskLifecycle.Retired();
    }
  }

  public MasterSnapshot.TaskEntry entry() {
    String container = container().map(held -> held.id).orElse(null);
    return new MasterSnapshot.TaskEntry(
        role, index, container, isRetired(), restarts, List.copyOf(failures), charged);
  }

  public Optional<Container> container() {
    return lifecycle instanceof TaskLifecycle.Placed placed
        ? Optional.of(placed.container())
        : Optional.empty();
  }

  public boolean isRunning() {
    return lifecycle instanceof TaskLifecycle.Running;
  }

  public boolean isRetired() {
    return lifecycle instanceof TaskLifecycle.Retired;
  }

  /** The running process, or 0. */
  public long incarnation() {
    return lifecycle instanceof TaskLifecycle.Running running ? running.incarnation() : 0;
  }

  public TaskState.@Nullable Server serverState() {
    return lifecycle instanceof TaskLifecycle.Running running
            && running.state() instanceof TaskState.Server server
        ? server
        : null;
  }

  public TaskState.@Nullable Worker workerState() {
    return lifecycle instanceof TaskLifecycle.Running running
            && running.state() instanceof TaskState.Worker worker
        ? worker
        : null;
  }

  public TaskState.@Nullable Program programState() {
    return lifecycle instanceof TaskLifecycle.Running running
            && running.state() instanceof TaskState.Program program
        ? program
        : null;
  }

  /** Where a running server listens. */
  public Address serverAddress() {
    return new Address(
        container().orElseThrow().host(), Objects.requireNonNull(serverState()).port());
  }

  public int restarts() {
    return restarts;
  }

  void onRestart() {
    restarts++;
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

  /** Nothing after a lone failure; doubling while they follow one another. */
  long backOffMillis() {
    return isCrashLooping()
        ? Math.min(
            LONGEST_BACK_OFF.toMillis(), FIRST_BACK_OFF.toMillis() << Math.min(streak - 2, 16))
        : 0;
  }
}
