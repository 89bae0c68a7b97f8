package io.weft.am.coordinator.status;

import io.weft.am.coordinator.builtin.LaneAssigner;
import io.weft.am.coordinator.checkpoints.CompletedCheckpoints;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.am.coordinator.driver.InputStatistics;
import io.weft.am.coordinator.driver.Succeeded;
import io.weft.am.coordinator.tasks.Container;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskLifecycle;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.control.Message;
import io.weft.core.control.ProgramMetrics;
import io.weft.core.control.Role;
import io.weft.core.control.ServerProgress;
import io.weft.core.settings.Options;
import io.weft.core.status.GpuStatus;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.JobStatus.TaskStatus;
import io.weft.core.status.Summary;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingMethod;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The job's progress as the first server counts it, and the status and the summary that are made
 * from that.
 */
public final class StatusBuilder {
  private static final int MOST_EPOCH_EVENTS = 20;

  private final String application;
  private final JobStatus.MasterStatus master;
  private final CoordinatorContext context;
  private final EventLog eventLog;
  private final LaneAssigner assigner;
  private final TaskRegistry registry;
  private final CompletedCheckpoints completed;
  private final int epochs;
  private ServerProgress progress = new ServerProgress(0, 0, 0, 0, 0, 0, null, 0, null);
  private @Nullable ProgramMetrics metrics;

  /** Since 1970; 0 if this master has seen no batch applied. */
  private long lastAppliedAt;

  public StatusBuilder(
      String application,
      JobStatus.MasterStatus master,
      CoordinatorContext context,
      EventLog eventLog,
      LaneAssigner assigner,
      TaskRegistry registry,
      CompletedCheckpoints completed) {
    this.application = application;
    this.master = master;
    this.context = context;
    this.eventLog = eventLog;
    this.assigner = assigner;
    this.registry = registry;
    this.completed = completed;
    this.epochs =
        context.jobType().work() == TrainingMethod.PROGRAM
                || context.jobType().work() == TrainingMethod.PREDICTION
            ? 0
            : context.settings().get(Options.EPOCHS);
  }

  /** Returns whether training has moved. */
  public boolean onProgress(ServerProgress newer) {
    ServerProgress older = progress;
    progress = newer;
    eventLog.onProgress(newer);
    if (newer.activity() == null) {
      return false;
    }
    lastAppliedAt = context.wall() - newer.activity().lastAgo();
    if (newer.loss() != null && milestone(newer) > milestone(older)) {
      eventLog.note(
          JobEvent.Type.EPOCH,
          String.format(
              Locale.ROOT,
              "Epoch %d of %d: training loss %.4f.",
              newer.epochsDone(),
              epochs,
              newer.loss()));
    }
    return true;
  }

  public void onMetrics(ProgramMetrics reported) {
    metrics = reported;
    eventLog.onStep(reported.step());
  }

  /** How much of the job is done: as its course says, or else as the server does. */
  public double share(OptionalDouble own, @Nullable Schedule schedule) {
    return own.orElse(
        schedule == null ? 0 : progress.batches() / ((double) schedule.end() * schedule.lanes()));
  }

  public JobStatus status(
      JobState state,
      String activity,
      List<String> waitingFor,
      OptionalDouble share,
      @Nullable Schedule schedule) {
    CheckpointRef newest = completed.newest();
    return new JobStatus(
        application,
        state,
        "",
        activity,
        waitingFor,
        share(share, schedule),
        schedule == null ? 0 : Math.min(epochs, progress.epochsDone() + 1),
        epochs,
        metrics == null ? progress.updates() : metrics.step(),
        progress.rows(),
        metrics == null ? progress.loss() : metrics.values().get("loss"),
        metrics == null ? Map.of() : metrics.values(),
        newest == null ? null : new JobStatus.CheckpointStatus(newest.step(), newest.path()),
        master,
        registry.all().stream().map(task -> statusOf(task, state)).toList(),
        state.hasEnded() ? null : completed.deadline.overdue());
  }

  /** A job that has not succeeded is summed up as its newest checkpoint has it. */
  public Summary summary(
      JobState state,
      String diagnostics,
      @Nullable Succeeded done,
      MasterSnapshot.@Nullable Start start,
      @Nullable InputStatistics statistics) {
    if (done != null) {
      return new Summary(
          application,
          state,
          diagnostics,
          done.rowsPerEpoch(),
          done.badRows(),
          rowsPerSecond(done.rowsPerEpoch(), start),
          done.validation(),
          done.sha256(),
          eventLog.recoveries());
    }
    CheckpointRef newest = completed.newest();
    List<Long> saved = newest == null ? List.of() : newest.rowsPerEpoch();
    return new Summary(
        application,
        state,
        diagnostics,
        saved,
        statistics == null ? 0 : statistics.badRows(),
        rowsPerSecond(saved, start),
        null,
        null,
        eventLog.recoveries());
  }

  private long rowsPerSecond(List<Long> rowsPerEpoch, MasterSnapshot.@Nullable Start start) {
    long endedAt =
        context.jobType().work() == TrainingMethod.PREDICTION ? context.wall() : lastAppliedAt;
    if (start == null || endedAt <= start.time()) {
      return 0;
    }
    long rows = rowsPerEpoch.stream().mapToLong(Long::longValue).sum() - start.rows();
    return Math.max(0, rows) * 1000 / (endedAt - start.time());
  }

  private long milestone(ServerProgress at) {
    return (long) at.epochsDone() * Math.min(epochs, MOST_EPOCH_EVENTS) / epochs;
  }

  private TaskStatus statusOf(Task task, JobState job) {
    Container container = task.container().orElse(null);
    Message.AgentReport report = container == null ? null : container.report;
    Message.TaskHeartbeat heartbeat = container == null ? null : container.heartbeat;
    boolean hasProcess =
        report != null
            && task.lifecycle instanceof TaskLifecycle.Placed placed
            && placed.incarnation() != 0
            && placed.incarnation() == report.incarnation();
    long rows = heartbeat == null ? 0 : heartbeat.rowsDone();
    List<GpuStatus> devices = report == null ? List.of() : report.gpus();
    return new TaskStatus(
        task.name,
        stateOf(task, job),
        container == null ? null : container.host(),
        container == null ? null : container.id,
        report == null ? null : report.agentPid(),
        report != null && hasProcess && report.pid() != 0 ? report.pid() : null,
        devices.stream().map(GpuStatus::uuid).toList(),
        devices,
        task.restarts(),
        rows,
        task.role == Role.WORKER ? assigner.lanesOf(task) : List.of());
  }

  private static JobState stateOf(Task task, JobState job) {
    if (task.isRetired()) {
      return JobState.FAILED;
    }
    if (job.hasEnded()) {
      return job == JobState.FAILED && task.isRunning() ? JobState.KILLED : job;
    }
    if (task.isRunning()) {
      return JobState.RUNNING;
    }
    boolean hasRun = task.restarts() > 0 || task.lifecycle instanceof TaskLifecycle.Rejoining;
    return hasRun ? JobState.RECOVERING : JobState.WAITING;
  }
}
