package io.weft.am.coordinator.status;

import com.google.common.collect.Iterables;
import io.weft.am.coordinator.checkpoints.CheckpointCoordinator;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.InputStatistics;
import io.weft.am.coordinator.common.JobOutcome;
import io.weft.am.coordinator.common.JobResult;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.am.coordinator.common.Overview;
import io.weft.am.coordinator.driver.JobDriver;
import io.weft.am.coordinator.tasks.Container;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskLifecycle;
import io.weft.am.coordinator.tasks.TaskManager;
import io.weft.core.control.Message;
import io.weft.core.control.ProgramMetrics;
import io.weft.core.control.ServerProgress;
import io.weft.core.job.ContainerShape;
import io.weft.core.status.GpuStatus;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.JobStatus.TaskStatus;
import io.weft.core.status.Summary;
import io.weft.core.status.TrainingReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes all that is shown of a job: its status, the overview for its page and, at the end, its
 * outcome. It keeps the progress that the first server counts or that a user's program reports, and
 * decides nothing.
 */
public final class StatusBuilder {
  private static final int MOST_EPOCH_EVENTS = 20;
  private static final String STARTING = "starting";

  /** After this a task is shown as silent. Heartbeats come at least once a second. */
  private static final Duration LEAST_SILENCE = Duration.ofSeconds(3);

  private static final int MOST_SILENT_NAMED = 5;

  private final String application;
  private final JobStatus.MasterStatus master;
  private final CoordinatorContext context;
  private final TaskManager tasks;
  private final JobDriver driver;
  private final CheckpointCoordinator checkpoints;
  private final Charts charts;
  private final Timelines timelines;
  private final long began;
  private final PhaseTimes phases;
  private final ProgramProgress program;
  private ServerProgress progress;

  /** When a batch was last applied, in milliseconds since 1970; 0 if this master has seen none. */
  private long lastAppliedAt;

  public StatusBuilder(
      String application,
      JobStatus.MasterStatus master,
      CoordinatorContext context,
      TaskManager tasks,
      JobDriver driver,
      CheckpointCoordinator checkpoints,
      MasterSnapshot snapshot) {
    Overview.Past past = snapshot.past();
    this.application = application;
    this.master = master;
    this.context = context;
    this.tasks = tasks;
    this.driver = driver;
    this.checkpoints = checkpoints;
    charts = new Charts(context, past);
    timelines = new Timelines(context, past);
    began = past.began();
    program = new ProgramProgress(context, snapshot.progress());
    progress =
        Objects.requireNonNullElse(
            snapshot.progress().applied(), new ServerProgress(0, 0, 0, 0, 0, 0, null, 0, null));
    phases = new PhaseTimes(past.phases(), STARTING, context.now());
  }

  /** Returns whether the heartbeat tells of a batch that has been applied. */
  public boolean onHeartbeat(Task task, Message.TaskHeartbeat heartbeat) {
    charts.onValidationSamples(heartbeat.sampledScores());
    ServerProgress older = progress;
    ServerProgress newer = heartbeat.progress();
    // Every server applies every batch, so the first speaks for all.
    if (task.index != 0 || newer == null || !driver.isProgress(newer.generation())) {
      return false;
    }
    progress = newer;
    charts.onProgress(newer);
    context.events().onStep(newer.updates());
    if (newer.activity() == null) {
      return false;
    }
    context.recoveries().onApplied(newer.activity(), newer.longestGapSinceOrders());
    lastAppliedAt = context.wall() - newer.activity().lastAgo();
    if (newer.loss() != null && milestone(newer) > milestone(older)) {
      String epoch = "Epoch %s of %s".formatted(newer.epochsDone(), driver.epochs());
      String loss = String.format(Locale.ROOT, "%.4f", newer.loss());
      context.note(JobEvent.Type.EPOCH, "%s: training loss %s.".formatted(epoch, loss));
    }
    return true;
  }

  public void onMetrics(ProgramMetrics reported) {
    program.onReported(reported);
    charts.onMetrics(reported);
  }

  /** How much of the job is done, from 0 to 1. */
  public double progress() {
    InputStatistics input = driver.statistics();
    if (context.result() != null) {
      return 1;
    }
    return input == null
        ? program.share().orElseGet(driver::progress)
        : progress.batches() / ((double) input.schedule().end() * input.schedule().lanes());
  }

  /** The status of a job that has not ended. */
  public JobStatus current(boolean started) {
    String shortfall = tasks.registry.shortfall(started);
    if (tasks.isRejoining()) {
      return in(JobState.RECOVERING, "waiting for the containers to find the new master");
    } else if (shortfall != null) {
      return in(
          started ? JobState.RECOVERING : JobState.WAITING, "waiting for tasks: " + shortfall);
    }
    return in(driver.isRecovering() ? JobState.RECOVERING : JobState.RUNNING, driver.activity());
  }

  /** Notes what the job is doing from now on. */
  public void onAdvanced(boolean started) {
    phases.enter(started ? driver.activity() : STARTING, context.now());
  }

  /** Brings the curves and timelines up to now. */
  public void sample() {
    charts.maybeSample(progress(), driver.statistics());
    timelines.reconcile(tasks.registry.all());
  }

  public Overview.Past past() {
    return new Overview.Past(
        began, charts.curves(), charts.reported(), timelines.byTask(), phases.millis());
  }

  public MasterSnapshot.Progress progressSoFar() {
    return program.with(progress);
  }

  public Overview overview(JobStatus status) {
    Map<String, Overview.TaskDetail> details = new LinkedHashMap<>();
    tasks.registry.all().forEach(task -> details.put(task.name, detailOf(task)));
    return new Overview(
        context.wall(),
        status,
        charts.rowsPerSecond(),
        status.state().hasEnded() || !silentTasks().isEmpty() ? null : charts.secondsLeft(),
        program.reportedAt(),
        program.notFinite(),
        details,
        checkpoints.completed.all().stream().map(this::statusOf).toList(),
        context.recoveries().all(),
        driver.report(),
        past());
  }

  /** {@code diagnostics} is the reason why the job has not succeeded, if it has not. */
  public JobOutcome outcome(
      JobState state, String diagnostics, MasterSnapshot.@Nullable Start start) {
    JobResult result = context.result();
    sample();
    onAdvanced(start != null);
    if (result != null && result.validation() != null && driver.statistics() != null) {
      charts.onValidated(result.validation());
    }
    return new JobOutcome(
        summary(state, diagnostics, start),
        overview(in(state, result == null ? diagnostics : "done")),
        context.events().after(0),
        result == null ? null : result.staged());
  }

  /** The same for a job that has not ended. */
  public JobOutcome outcomeSoFar(MasterSnapshot.@Nullable Start start) {
    JobStatus now = current(start != null);
    return new JobOutcome(
        summary(now.state(), "", start), overview(now), context.events().after(0), null);
  }

  private JobStatus in(JobState state, String activity) {
    CheckpointRef newest = checkpoints.completed.newest();
    return new JobStatus(
        application,
        state,
        "",
        activity,
        state.hasEnded() ? List.of() : tasks.waitReasons.describe(),
        progress(),
        driver.statistics() == null ? 0 : Math.min(driver.epochs(), progress.epochsDone() + 1),
        driver.epochs(),
        Math.max(progress.updates(), program.step()),
        program.totalSteps(),
        progress.rows(),
        loss(),
        program.values(),
        newest == null ? null : statusOf(newest),
        master,
        tasks.registry.all().stream().map(task -> statusOf(task, state)).toList(),
        state.hasEnded() ? null : checkpoints.overdue(),
        warnings(state));
  }

  /**
   * A job may end before the heartbeat that tells of its last epoch. Its last checkpoint has that.
   */
  private @Nullable Double loss() {
    TrainingReport report = context.result() == null ? null : driver.report();
    if (report != null && !report.lossPerEpoch().isEmpty()) {
      return report.lossPerEpoch().get(report.lossPerEpoch().size() - 1);
    }
    return program.reportedAt() == null ? progress.loss() : program.values().get("loss");
  }

  private List<String> warnings(JobState state) {
    List<String> warnings = new ArrayList<>();
    program
        .notFinite()
        .forEach(
            (name, value) -> warnings.add("The program's last %s is %s.".formatted(name, value)));
    List<Task> silent = state.hasEnded() ? List.of() : silentTasks();
    for (Task task : Iterables.limit(silent, MOST_SILENT_NAMED)) {
      warnings.add(
          "%s on %s has shown no sign of life for %s s."
              .formatted(task.name, task.container().orElseThrow().host(), silentSeconds(task)));
    }
    if (silent.size() > MOST_SILENT_NAMED) {
      warnings.add("%s of the tasks are silent.".formatted(silent.size()));
    }
    return warnings;
  }

  private List<Task> silentTasks() {
    return tasks.registry.all().stream().filter(task -> silentSeconds(task) > 0).toList();
  }

  private long silentSeconds(Task task) {
    Duration silence = task.silence(context.now());
    return silence.compareTo(LEAST_SILENCE) < 0 ? 0 : silence.toSeconds();
  }

  /** A job that has not succeeded is summed up as its newest checkpoint has it. */
  private Summary summary(
      JobState state, String diagnostics, MasterSnapshot.@Nullable Start start) {
    JobResult result = context.result();
    CheckpointRef newest = checkpoints.completed.newest();
    InputStatistics input = driver.statistics();
    List<Long> saved = newest == null ? List.of() : newest.rowsPerEpoch();
    List<Long> rowsPerEpoch = result == null ? saved : result.rowsPerEpoch();
    return new Summary(
        application,
        state,
        diagnostics,
        rowsPerEpoch,
        result != null ? result.badRows() : input != null ? input.badRows() : 0,
        result != null ? result.skippedLines() : input != null ? input.skippedLines() : 0,
        start == null ? 0 : rowsPerSecond(rowsPerEpoch, start),
        result == null ? null : result.validation(),
        result == null ? null : result.against(),
        result == null ? null : result.better(),
        driver.report(),
        phases.seconds(),
        result == null ? null : result.sha256(),
        context.recoveries().all());
  }

  /** A job that trains is timed to its last batch, without validation and export. */
  private long rowsPerSecond(List<Long> rowsPerEpoch, MasterSnapshot.Start start) {
    long millis = (driver.statistics() == null ? context.wall() : lastAppliedAt) - start.time();
    long rows = rowsPerEpoch.stream().mapToLong(Long::longValue).sum() - start.rows();
    return millis <= 0 ? 0 : Math.max(0, rows) * 1000 / millis;
  }

  /**
   * A number that rises with the epochs, at most {@link #MOST_EPOCH_EVENTS} times in a job. An
   * epoch's end becomes an event only when this number rises.
   */
  private long milestone(ServerProgress at) {
    return (long) at.epochsDone() * Math.min(driver.epochs(), MOST_EPOCH_EVENTS) / driver.epochs();
  }

  private TaskStatus statusOf(Task task, JobState job) {
    Optional<Container> container = task.container();
    Message.AgentReport report = container.map(held -> held.report).orElse(null);
    boolean hasProcess =
        report != null
            && task.lifecycle() instanceof TaskLifecycle.Placed placed
            && placed.incarnation() != 0
            && placed.incarnation() == report.incarnation();
    List<GpuStatus> devices = report == null ? List.of() : report.gpus();
    return new TaskStatus(
        task.name,
        stateOf(task, job),
        container.map(Container::host).orElse(null),
        container.map(held -> held.id).orElse(null),
        report == null ? null : report.agentPid(),
        report != null && hasProcess && report.pid() != 0 ? report.pid() : null,
        devices.stream().map(GpuStatus::uuid).toList(),
        devices,
        task.restarts(),
        container.map(held -> held.heartbeat).map(Message.TaskHeartbeat::rowsDone).orElse(0L),
        driver.lanesOf(task),
        driver.ranksOf(task));
  }

  private Overview.TaskDetail detailOf(Task task) {
    return new Overview.TaskDetail(
        task.container().map(container -> container.residentBytes).orElse(0L),
        (long) ContainerShape.of(task.role, context.settings()).megabytes() << 20,
        task.isRunning() ? task.container().orElseThrow().rowRate.perSecond() : 0,
        driver.speedOf(task),
        silentSeconds(task));
  }

  private JobStatus.CheckpointStatus statusOf(CheckpointRef checkpoint) {
    return new JobStatus.CheckpointStatus(
        checkpoint.step(), checkpoint.path(), context.countsVersions());
  }

  private static JobState stateOf(Task task, JobState job) {
    if (task.isRetired()) {
      return JobState.FAILED;
    }
    if (job.hasEnded()) {
      // Only the task whose failure ended the job, or that never got a container, has failed.
      boolean isBystander =
          task.container().isPresent() && !(task.lifecycle() instanceof TaskLifecycle.Failed);
      return job == JobState.FAILED && isBystander ? JobState.KILLED : job;
    }
    if (task.isRunning()) {
      return JobState.RUNNING;
    }
    boolean hasRun = task.restarts() > 0 || task.lifecycle() instanceof TaskLifecycle.Rejoining;
    return hasRun ? JobState.RECOVERING : JobState.WAITING;
  }
}
