package io.weft.am.coordinator.program;

import io.weft.am.coordinator.checkpoints.CompletedCheckpoints;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.am.coordinator.driver.StagingFolderRequest;
import io.weft.am.coordinator.tasks.RestartPolicy;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskLifecycle;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.control.Assignment;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Failure;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.Role;
import io.weft.core.control.RunSpec;
import io.weft.core.control.RunStage;
import io.weft.core.framework.Framework;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the scenes of a user's program share: who plays which rank, and what is being saved. */
public final class ProgramContext {
  /** Ports lost in a row, after which it is no race but something that a restart will not cure. */
  private static final int FREE_PORT_RETRIES = 5;

  final CoordinatorContext context;
  final TaskRegistry registry;
  final EventLog eventLog;
  final CompletedCheckpoints completed;
  final Framework framework;
  final Uploading uploading;
  final StagingFolderRequest output;

  /** Workers in order of rank, and then servers. */
  final List<RankAssignment> seats = new ArrayList<>();

  /** Whether the program has ever been started by this application. */
  boolean hasRun;

  boolean stopping;

  private final RestartPolicy restartPolicy;
  private OptionalLong brokeAt = OptionalLong.empty();
  private int portsLost;

  public ProgramContext(
      CoordinatorContext context,
      TaskRegistry registry,
      EventLog eventLog,
      RestartPolicy restartPolicy,
      CompletedCheckpoints completed) {
    this.context = context;
    this.registry = registry;
    this.eventLog = eventLog;
    this.restartPolicy = restartPolicy;
    this.completed = completed;
    framework = context.settings().get(Options.FRAMEWORK);
    uploading = new Uploading(context, completed.deadline);
    output = new StagingFolderRequest(context);
  }

  /** A new run for a task, from the newest checkpoint. */
  RankAssignment assigned(Task task, int rank, int restartCount) {
    CheckpointRef from = completed.newest();
    return new RankAssignment(
        task,
        task.incarnation(),
        new RunSpec(
            context.nextStamp(),
            rank,
            restartCount,
            from == null ? null : from.path(),
            from == null ? 0 : from.step()),
        from);
  }

  List<RankAssignment> workers() {
    return seats.stream().filter(RankAssignment::isWorker).toList();
  }

  /** Running workers that have no seat. */
  List<Task> spares() {
    Set<Task> seated =
        seats.stream()
            .filter(assigned -> !assigned.isLost())
            .map(RankAssignment::task)
            .collect(Collectors.toSet());
    return registry.running(Role.WORKER).stream().filter(task -> !seated.contains(task)).toList();
  }

  /** Whether the seat could not restore its checkpoint, which is then given up. */
  boolean noteDamage(RankAssignment assigned) {
    if (!(assigned.state().stage() instanceof RunStage.Damaged damaged)) {
      return false;
    }
    if (assigned.from() != null) {
      completed.onDamaged(assigned.from(), damaged.why());
    }
    return true;
  }

  /** Counts a seat's failure against its task, unless it only lost a race for a port. */
  void blame(RankAssignment assigned) {
    Failure failure = assigned.ending().map(ProgramExit::failure).orElseThrow();
    portsLost = assigned.hasEnded(ProgramExit.Kind.PORT_TAKEN) ? portsLost + 1 : 0;
    if (portsLost > 0 && portsLost <= FREE_PORT_RETRIES) {
      eventLog.note(
          JobEvent.Type.WARNING,
          assigned.task().name,
          "%s found its port taken. The program starts again with new ports."
              .formatted(assigned.task().name));
    } else if (assigned.task().lifecycle instanceof TaskLifecycle.Placed standing) {
      restartPolicy.onFailure(assigned.task(), standing, failure, RestartPolicy.Loss.PROCESS);
    }
  }

  void noteThreads(RankAssignment assigned) {
    assigned
        .ending()
        .map(ProgramExit::threads)
        .filter(threads -> !threads.isBlank())
        .ifPresent(threads -> eventLog.noteThreads(assigned.task().name, threads));
  }

  void onBroken() {
    brokeAt = brokeAt.isPresent() ? brokeAt : OptionalLong.of(context.now());
  }

  void onWhole() {
    brokeAt.ifPresent(since -> eventLog.onStartedAgain(context.now() - since));
    brokeAt = OptionalLong.empty();
  }

  Assignment.Program duty(
      RankAssignment assigned,
      @Nullable ClusterSpec cluster,
      Assignment.Program.ProgramCommand command) {
    return new Assignment.Program(
        assigned.run(), cluster, command, uploading.saved(), uploading.transferOf(assigned));
  }
}
