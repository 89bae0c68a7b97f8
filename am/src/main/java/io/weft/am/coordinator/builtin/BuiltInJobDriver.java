package io.weft.am.coordinator.builtin;

import static java.util.Objects.requireNonNull;

import io.weft.am.coordinator.checkpoints.CompletedCheckpoints;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.am.coordinator.driver.InputStatistics;
import io.weft.am.coordinator.driver.JobDriver;
import io.weft.am.coordinator.driver.StagingFolderRequest;
import io.weft.am.coordinator.driver.Succeeded;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.HumanReadable;
import io.weft.core.control.Assignment;
import io.weft.core.control.Role;
import io.weft.core.training.TrainingMethod;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** The course of a built-in job, through its phases. */
public final class BuiltInJobDriver implements JobDriver {
  /** How often a checkpoint that the job is waiting for may fail. */
  private static final int MOST_CHECKPOINT_FAILURES = 6;

  private final PhaseContext parts;
  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private Phase phase;
  private @Nullable InputStatistics statistics;
  private boolean stopping;

  public BuiltInJobDriver(
      CoordinatorContext context,
      TaskRegistry registry,
      EventLog eventLog,
      LaneAssigner assigner,
      CompletedCheckpoints completed,
      @Nullable MasterSnapshot snapshot) {
    this.context = context;
    this.registry = registry;
    if (snapshot != null && snapshot.encoding() != null) {
      statistics = InputStatistics.of(context, snapshot.census(), snapshot.encoding());
    }
    ServerGroup servers = new ServerGroup(context, registry, completed, statistics != null);
    parts =
        new PhaseContext(
            context,
            eventLog,
            assigner,
            servers,
            new Checkpointing(context, servers, completed.deadline),
            new StagingFolderRequest(context));
    if (context.jobType().work() == TrainingMethod.PREDICTION) {
      phase = new PredictionPhase(parts);
    } else {
      phase =
          statistics == null
              ? new SurveyPhase(parts, context.jobType().inherited())
              : new TrainingPhase(parts, statistics);
    }
  }

  @Override
  public boolean advance() {
    parts.servers().noteLosses();
    Phase first = phase;
    Phase before;
    do {
      before = phase;
      parts.assigner().reconcile(phase instanceof TrainingPhase);
      if (phase instanceof TrainingPhase training) {
        statistics = training.statistics();
        parts.servers().reconcile(!parts.checkpointing().isCommitting());
      }
      phase = phase.advance();
    } while (!phase.equals(before));
    if (phase instanceof TrainingPhase) {
      checkpoint();
    }
    return !phase.equals(first);
  }

  @Override
  public void order(boolean started) {
    for (Task worker : registry.of(Role.WORKER)) {
      registry.order(
          worker,
          started && worker.isRunning() ? phase.dutyOf(worker) : new Assignment.Idle(),
          phase.encoding());
    }
    for (Task server : registry.of(Role.SERVER)) {
      registry.order(
          server,
          statistics != null && server.isRunning()
              ? parts.servers().dutyOf(server, statistics.schedule(), parts.checkpointing().cut())
              : new Assignment.Idle(),
          statistics == null ? null : statistics.encoding());
    }
  }

  @Override
  public @Nullable Succeeded success() {
    return phase instanceof Phase.Done done ? done.result() : null;
  }

  @Override
  public String activity() {
    return phase.activity();
  }

  @Override
  public boolean isRecovering() {
    return parts.servers().isRecovering();
  }

  @Override
  public OptionalDouble progress() {
    return phase.progress();
  }

  @Override
  public @Nullable InputStatistics statistics() {
    return statistics;
  }

  /** Whether the servers train, so that their work on checkpoints says nothing of progress. */
  public boolean isTraining() {
    return parts.servers().serving() != null && !parts.servers().isFinished();
  }

  @Override
  public void onStopAsked() {
    stopping = true;
  }

  @Override
  public boolean isSavedSince(long time) {
    return !(phase instanceof TrainingPhase)
        || parts.servers().serving() == null
        || parts.checkpointing().hasTakenSince(time);
  }

  @Override
  public boolean onFolderMade(long id, String folder) {
    return parts.output().onMade(id, folder) || parts.checkpointing().onFolderMade(id, folder);
  }

  @Override
  public void onCommitted(long id, CheckpointRef checkpoint) {
    parts.checkpointing().onCommitted(id, checkpoint);
  }

  @Override
  public void onStorageFailed(long id, String reason) {
    parts.output().onFailed(id, reason);
    parts.checkpointing().onStorageFailed(id, reason);
  }

  private void checkpoint() {
    Checkpointing checkpointing = parts.checkpointing();
    boolean needed = parts.servers().isFinished() || stopping;
    boolean preempted =
        registry.all().stream()
            .anyMatch(
                task ->
                    task.container()
                        .filter(held -> held.preemptionNoticed.isPresent())
                        .isPresent());
    checkpointing.reconcile(needed || preempted, requireNonNull(statistics).schedule().end());
    if (needed && checkpointing.failuresWhileUrgent() >= MOST_CHECKPOINT_FAILURES) {
      context.fail(
          "The job's last checkpoint failed %s: %s"
              .formatted(
                  HumanReadable.count(MOST_CHECKPOINT_FAILURES, "time"),
                  checkpointing.lastFailure()));
    }
  }
}
