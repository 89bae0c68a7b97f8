package io.weft.am.coordinator;

import io.weft.core.control.Message;
import io.weft.core.control.Metrics;
import io.weft.core.control.Progress;
import io.weft.core.control.Role;
import io.weft.core.control.Schedule;
import io.weft.core.control.Work;
import io.weft.core.settings.Options;
import io.weft.core.status.GpuStatus;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.JobStatus.TaskStatus;
import io.weft.core.status.Summary;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The job's progress as the first server counts it, and the status and the summary that are made
 * from that.
 */
final class Scoreboard {
  private static final int MOST_EPOCH_EVENTS = 20;

  private final String application;
  private final JobStatus.MasterStatus master;
  private final Context context;
  private final History history;
  private final Crew crew;
  private final Roster roster;
  private final Catalog catalog;
  private final int epochs;
  private Progress progress = new Progress(0, 0, 0, 0, 0, 0, null, 0, null);
  private @Nullable Metrics metrics;

  /** Since 1970; 0 if this master has seen no batch applied. */
  private long lastAppliedAt;

  Scoreboard(
      String application,
      JobStatus.MasterStatus master,
      Context context,
      History history,
      Crew crew,
      Roster roster,
      Catalog catalog) {
    this.application = application;
    this.master = master;
    this.context = context;
    this.history = history;
    this.crew = crew;
    this.roster = roster;
    this.catalog = catalog;
    this.epochs =
        context.recipe().work() == Work.PROGRAM || context.recipe().work() == Work.PREDICTION
            ? 0
            : context.settings().get(Options.EPOCHS);
  }

  /** Returns whether training has moved. */
  boolean onProgress(Progress newer) {
    Progress older = progress;
    progress = newer;
    history.onProgress(newer);
    if (newer.activity() == null) {
      return false;
    }
    lastAppliedAt = context.wall() - newer.activity().lastAgo();
    if (newer.loss() != null && milestone(newer) > milestone(older)) {
      history.note(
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

  void onMetrics(Metrics reported) {
    metrics = reported;
    history.onStep(reported.step());
  }

  /** How much of the job is done: as its course says, or else as the server does. */
  double share(OptionalDouble own, @Nullable Schedule schedule) {
    return own.orElse(
        schedule == null ? 0 : progress.batches() / ((double) schedule.end() * schedule.lanes()));
  }

  JobStatus status(
      JobState state,
      String activity,
      List<String> waitingFor,
      OptionalDouble share,
      @Nullable Schedule schedule) {
    CheckpointRef newest = catalog.newest();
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
        roster.all().stream().map(task -> statusOf(task, state)).toList(),
        state.hasEnded() ? null : catalog.deadline.overdue());
  }

  /** A job that has not succeeded is summed up as its newest checkpoint has it. */
  Summary summary(
      JobState state,
      String diagnostics,
      @Nullable Succeeded done,
      Journal.@Nullable Start start,
      @Nullable Census census) {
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
          history.recoveries());
    }
    CheckpointRef newest = catalog.newest();
    List<Long> saved = newest == null ? List.of() : newest.rowsPerEpoch();
    return new Summary(
        application,
        state,
        diagnostics,
        saved,
        census == null ? 0 : census.badRows(),
        rowsPerSecond(saved, start),
        null,
        null,
        history.recoveries());
  }

  private long rowsPerSecond(List<Long> rowsPerEpoch, Journal.@Nullable Start start) {
    long endedAt = context.recipe().work() == Work.PREDICTION ? context.wall() : lastAppliedAt;
    if (start == null || endedAt <= start.time()) {
      return 0;
    }
    long rows = rowsPerEpoch.stream().mapToLong(Long::longValue).sum() - start.rows();
    return Math.max(0, rows) * 1000 / (endedAt - start.time());
  }

  private long milestone(Progress at) {
    return (long) at.epochsDone() * Math.min(epochs, MOST_EPOCH_EVENTS) / epochs;
  }

  private TaskStatus statusOf(Task task, JobState job) {
    Container container = task.container().orElse(null);
    Message.AgentReport report = container == null ? null : container.report;
    Message.Pulse pulse = container == null ? null : container.pulse;
    boolean hasProcess =
        report != null
            && task.standing instanceof Standing.Placed placed
            && placed.incarnation() != 0
            && placed.incarnation() == report.incarnation();
    long rows = pulse == null ? 0 : pulse.rowsDone();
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
        task.role == Role.WORKER ? crew.lanesOf(task) : List.of());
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
    boolean hasRun = task.restarts() > 0 || task.standing instanceof Standing.Rejoining;
    return hasRun ? JobState.RECOVERING : JobState.WAITING;
  }
}
