package io.weft.am.coordinator;

import static io.weft.core.HumanReadable.count;

import io.weft.am.coordinator.checkpoints.CheckpointCoordinator;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.Clock;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.JobOutcome;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.am.coordinator.common.MasterSnapshot.Start;
import io.weft.am.coordinator.common.Overview;
import io.weft.am.coordinator.common.RecoveredState;
import io.weft.am.coordinator.driver.JobDriver;
import io.weft.am.coordinator.driver.OutputStagingFolder;
import io.weft.am.coordinator.status.StatusBuilder;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskManager;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides everything about one job. {@link #handle} takes one event and returns the actions that
 * follow from it. The event only updates what is known. What every task should be doing is then
 * worked out afresh, and the differences come out as actions, so that a lost message or a new
 * master needs no replay.
 *
 * <p>This class routes each event to the part that it concerns, runs the parts in order, and keeps
 * the {@link JobLifecycle}. The {@link TaskManager} keeps tasks running, the {@link JobDriver}
 * gives them work, the {@link CheckpointCoordinator} saves their work, and the {@link
 * StatusBuilder} makes the job's status.
 *
 * <p>It does no I/O and has no thread, clock or randomness of its own: the same events at the same
 * times give the same actions. Only one thread may call it. In a real master, that is the thread
 * named {@code coordinator}.
 */
public final class Coordinator {
  /**
   * Where the job as a whole stands.
   *
   * <pre>
   * Waiting          -> Running   the job has all the tasks that it needs, for the first time
   * Waiting, Running -> Stopping  its owner asks for the end, or it cannot go on for long
   * Stopping         -> Ended     its work is in a checkpoint
   * any              -> Ended     it has succeeded or failed
   * </pre>
   *
   * <p>A job can still start while it is Stopping: a new master may find tasks at work that its
   * snapshot does not know of, and their work is saved first.
   */
  private sealed interface JobLifecycle {
    /** Null until the job has started. */
    default @Nullable Start start() {
      return null;
    }
  }

  private record Waiting() implements JobLifecycle {}

  private record Running(Start start) implements JobLifecycle {}

  /**
   * The job ends once what it had done by {@code since} is in a checkpoint.
   *
   * @param failure why it must then fail; null if its owner asked for the end
   */
  private record Stopping(@Nullable Start start, long since, @Nullable String failure)
      implements JobLifecycle {}

  private record Ended(JobOutcome outcome) implements JobLifecycle {}

  /**
   * Each call of {@link #reconcile} looks at every task. So at most this many grants and reports
   * that could wait get a call of their own between two ticks, and the rest share a later call.
   */
  private static final int MOST_REPORTS_ANSWERED_PER_TICK = 8;

  /** The job's progress and curves change all the time, and are saved this often. */
  private static final Duration SNAPSHOT_EVERY = Duration.ofSeconds(5);

  private final JobDriverFactory kind;
  private final CoordinatorContext context;
  private final TaskManager tasks;
  private final CheckpointCoordinator checkpoints;
  private final OutputStagingFolder output;
  private final JobDriver driver;
  private final StatusBuilder status;

  private JobLifecycle lifecycle;
  private int answeredSinceTick;
  private boolean hasDeferredReport;
  private long lastSnapshotAt;

  /** The values that {@link #maybeSave} compares, as they were at the last snapshot. */
  private List<Object> valuesAtLastSnapshot = List.of();

  public Coordinator(
      String application,
      JobStatus.MasterStatus master,
      Settings settings,
      JobType jobType,
      RecoveredState recovered,
      Clock clock) {
    MasterSnapshot snapshot =
        Objects.requireNonNullElse(recovered.snapshot(), MasterSnapshot.initial(clock.wall()));
    kind = JobDriverFactory.of(jobType, settings);
    context = new CoordinatorContext(settings, clock, master.attempt(), snapshot);
    tasks = new TaskManager(context, kind.coupling(), snapshot, recovered.containers());
    checkpoints = new CheckpointCoordinator(context, recovered.checkpoints());
    output = new OutputStagingFolder(context);
    JobDriver.Dependencies dependencies =
        new JobDriver.Dependencies(
            application,
            context,
            tasks.registry,
            tasks.restartPolicy,
            checkpoints,
            output,
            snapshot);
    driver = kind.newDriver().apply(dependencies);
    status = new StatusBuilder(application, master, context, tasks, driver, checkpoints, snapshot);
    if (snapshot.stopping()) {
      lifecycle = new Stopping(snapshot.start(), context.now(), null);
    } else {
      lifecycle = snapshot.start() == null ? new Waiting() : new Running(snapshot.start());
    }
    if (master.attempt() > 1) {
      String kept = count(recovered.containers().size(), "container");
      String took = "Master %s took over on %s".formatted(master.attempt(), master.host());
      context.note(JobEvent.Type.MASTER, "%s, with %s.".formatted(took, kept));
      context.recoveries().onFault("master", "was replaced");
    }
  }

  /** Takes one event, and returns what is to be done, in order. */
  public List<Action> handle(Event event) {
    boolean deferred =
        event instanceof Event.Routine
            || (tasks.canWait(event) && ++answeredSinceTick > MOST_REPORTS_ANSWERED_PER_TICK);
    // Act on any deferred report first. This event may remove the task that sent it, and the result
    // in the report would then be lost.
    if (hasDeferredReport && !deferred && !(event instanceof Event.Tick)) {
      reconcile();
    }
    if (lifecycle instanceof Ended) {
      return context.takeActions();
    }
    record(event);
    hasDeferredReport |= event instanceof Event.Reported;
    if (!deferred) {
      reconcile();
      status.onAdvanced(hasStarted());
    }
    if (event instanceof Event.Tick || event instanceof Event.StopAsked) {
      status.sample();
      maybeSave();
    }
    return context.takeActions();
  }

  public JobStatus status() {
    return lifecycle instanceof Ended ended
        ? ended.outcome().overview().status()
        : status.current(hasStarted());
  }

  /** How much of the job is done, from 0 to 1. */
  public double progress() {
    return status.progress();
  }

  public Overview overview() {
    return lifecycle instanceof Ended ended
        ? ended.outcome().overview()
        : status.overview(status());
  }

  /** The job as it stands, for the reports that a kill would leave. Empty once it has ended. */
  public Optional<JobOutcome> outcomeSoFar() {
    return lifecycle instanceof Ended
        ? Optional.empty()
        : Optional.of(status.outcomeSoFar(lifecycle.start()));
  }

  public List<JobEvent> eventsAfter(long time) {
    return context.events().after(time);
  }

  /** Why the job cannot have this many workers, if it cannot. */
  public Optional<String> refusalToScale(int workers) {
    return tasks.registry.refusalToScale(workers);
  }

  private boolean hasStarted() {
    return lifecycle.start() != null;
  }

  private void record(Event event) {
    if (event instanceof Event.Tick) {
      answeredSinceTick = 0;
    } else if (event instanceof Event.HeartbeatReceived received) {
      tasks.record(event, hasStarted());
      tasks.senderOf(received).ifPresent(task -> onHeartbeat(task, received.heartbeat()));
    } else if (event instanceof Event.MetricsReported reported) {
      reported.metrics().forEach(status::onMetrics);

    } else if (event instanceof Event.OutputWritten written) {
      context.events().addOutput(written.text());
    } else if (event instanceof Event.ScaleAsked scale
        && refusalToScale(scale.workers()).isEmpty()) {
      context.note(JobEvent.Type.RESCALE, "Scaling to " + count(scale.workers(), "worker") + ".");
      tasks.registry.scale(scale.workers());
    } else if (event instanceof Event.StopAsked) {
      stop(null);
    } else if (event instanceof Event.FailureForeseen foreseen) {
      stop(foreseen.reason());
    } else if (event instanceof Event.Aborted aborted) {
      context.fail("%s", aborted.reason());
    } else if (event instanceof Event.Warned warned) {
      context.warn("%s", warned.message());
    } else if (!output.record(event)) {
      checkpoints.record(event);
      tasks.record(event, hasStarted());
    }
  }

  private void onHeartbeat(Task task, Message.TaskHeartbeat heartbeat) {
    if (tasks.onHeartbeat(task, heartbeat) && driver.onWorked(task)) {
      tasks.jobDeadlines.onProgress();
    }
    if (status.onHeartbeat(task, heartbeat)) {
      tasks.onBatchApplied();
    }
  }

  private void stop(@Nullable String failure) {
    if (!(lifecycle instanceof Stopping stopping)) {
      lifecycle = new Stopping(lifecycle.start(), context.now(), failure);
      context.log("The job is to end. %s", failure == null ? "Its owner asked for that." : failure);
      context.note(JobEvent.Type.PHASE, "Stopping, after a checkpoint.");
    } else if (failure != null) {
      lifecycle = new Stopping(stopping.start(), stopping.since(), failure);
    }
  }

  /**
   * Checks deadlines and advances the job. Then ends it, or sends the orders and container requests
   * that have changed.
   */
  private void reconcile() {
    hasDeferredReport = false;
    tasks.checkDeadlines();
    // Until the agents that an earlier master launched have reported, new orders could undo the
    // work that they were given.
    boolean mayOrder = !context.isDecided() && !tasks.isRejoining();
    if (mayOrder) {
      advance();
    }
    String failure = context.failure();
    if (failure != null) {
      end(JobState.FAILED, failure);
    } else if (context.result() != null) {
      end(JobState.SUCCEEDED, "");
    } else if (!mayOrder) {
      tasks.requestContainers(hasStarted());
    } else if (lifecycle instanceof Stopping stop && driver.isSavedSince(stop.since())) {
      endStopped(stop.failure());
    } else {
      order();
      tasks.requestContainers(hasStarted());
    }
  }

  private void order() {
    if (hasStarted()) {
      driver.order();
    } else {
      tasks.registry.all().forEach(it -> tasks.registry.order(it, new Assignment.Idle(), null));
    }
  }

  private void advance() {
    boolean stopping = lifecycle instanceof Stopping;
    tasks.moveTasks(driver::mayLeave);
    if (!hasStarted() && tasks.registry.shortfall(false) == null) {
      start();
    }
    if (hasStarted() && driver.advance(stopping)) {
      tasks.jobDeadlines.onProgress();
    }
    checkpoints.warnIfOverdue();
    tasks.jobDeadlines.check(hasStarted(), driver.activity());
  }

  private void start() {
    CheckpointRef resumed = checkpoints.completed.newest();
    Start start = new Start(context.wall(), resumed == null ? 0 : resumed.rows());
    lifecycle =
        lifecycle instanceof Stopping stopping
            ? new Stopping(start, stopping.since(), stopping.failure())
            : new Running(start);
    int gpus = context.get(Options.WORKER_GPUS);
    String workers = count(tasks.registry.running(Role.WORKER).size(), "worker");
    String each = gpus == 0 ? "" : " (" + count(gpus, "GPU") + " each)";
    String servers = count(tasks.registry.of(Role.SERVER).size(), "server");
    String message =
        "%s, with %s%s and %s.".formatted(kind.firstActivity(), workers, each, servers);
    context.note(JobEvent.Type.PHASE, message);
  }

  private void endStopped(@Nullable String failure) {
    CheckpointRef newest = checkpoints.completed.newest();
    String where =
        newest == null ? "before any checkpoint" : "at " + context.spellStep(newest.step());
    String stopped = "Stopped %s. Submit the same command to go on.".formatted(where);
    if (failure == null) {
      end(JobState.STOPPED, stopped);
    } else {
      end(JobState.FAILED, failure + " " + stopped);
    }
  }

  private void end(JobState state, String diagnostics) {
    context.note(
        JobEvent.Type.END, state == JobState.SUCCEEDED ? "The job succeeded." : diagnostics);
    JobOutcome outcome = status.outcome(state, diagnostics, lifecycle.start());
    lifecycle = new Ended(outcome);
    context.emit(new Action.Finish(outcome));
  }

  private void maybeSave() {
    List<MasterSnapshot.TaskEntry> entries =
        tasks.registry.all().stream().map(Task::snapshot).toList();
    // The rest of a snapshot is not compared: a change that matters also adds to the event log.
    List<Object> now = List.of(entries, context.events().lastTime(), context.recoveries().closed());
    if (lifecycle instanceof Ended
        || (now.equals(valuesAtLastSnapshot)
            && !context.hasPassed(SNAPSHOT_EVERY, lastSnapshotAt))) {
      return;
    }
    lastSnapshotAt = context.now();
    valuesAtLastSnapshot = now;

    MasterSnapshot snapshot =
        new MasterSnapshot(
            entries,
            lifecycle.start(),
            driver.statistics(),
            lifecycle instanceof Stopping stopping && stopping.failure() == null,
            context.events().snapshot(),
            context.recoveries().all(),
            context.recoveries().firstFailure(),
            status.past(),
            status.progressSoFar(),
            tasks.nodes.snapshot());
    context.emit(new Action.Save(snapshot));
  }
}
