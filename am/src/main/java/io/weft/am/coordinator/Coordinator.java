package io.weft.am.coordinator;

import io.weft.am.coordinator.builtin.BuiltInJobDriver;
import io.weft.am.coordinator.builtin.LaneAssigner;
import io.weft.am.coordinator.checkpoints.CompletedCheckpoints;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.Clock;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.EventLog;
import io.weft.am.coordinator.common.JobOutcome;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.am.coordinator.common.Overview;
import io.weft.am.coordinator.common.RecoveredState;
import io.weft.am.coordinator.driver.InputStatistics;
import io.weft.am.coordinator.driver.JobDriver;
import io.weft.am.coordinator.driver.Succeeded;
import io.weft.am.coordinator.program.ProgramContext;
import io.weft.am.coordinator.program.ProgramJobDriver;
import io.weft.am.coordinator.status.DashboardData;
import io.weft.am.coordinator.status.StatusBuilder;
import io.weft.am.coordinator.tasks.Blacklist;
import io.weft.am.coordinator.tasks.BlockedLinks;
import io.weft.am.coordinator.tasks.JobDeadlines;
import io.weft.am.coordinator.tasks.OversizedRequests;
import io.weft.am.coordinator.tasks.Registrations;
import io.weft.am.coordinator.tasks.RestartPolicy;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskMonitor;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.am.coordinator.tasks.WaitReasons;
import io.weft.core.HumanReadable;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingMethod;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Decides everything about one job. An event updates what is known; then what should be is worked
 * out afresh from that, and the differences come out as actions. For one thread.
 */
public final class Coordinator {
  /**
   * Working out what should be takes a look at every task, so a flood of events shares one look.
   */
  private static final int MOST_ANSWERED_IN_A_TICK = 8;

  /**
   * The job is to end once its work is in a checkpoint.
   *
   * @param doom why it must then fail; null if its owner asked for the end
   */
  private record Stop(long since, @Nullable String doom) {}

  private final CoordinatorContext context;
  private final EventLog eventLog;
  private final TaskRegistry registry;
  private final Blacklist blacklist;
  private final TaskMonitor monitor;
  private final Registrations registrations;
  private final BlockedLinks blockedLinks;
  private final OversizedRequests oversized;
  private final CompletedCheckpoints completed;
  private final JobDriver driver;
  private final JobDeadlines deadlines;
  private final StatusBuilder statusBuilder;
  private final DashboardData dashboard;

  private MasterSnapshot.@Nullable Start start;
  private @Nullable Stop stop;
  private @Nullable JobOutcome outcome;
  private int answeredSinceTick;

  /** What the last journal was written for, to tell when another is due. */
  private List<Object> saved = List.of();

  public Coordinator(
      String application,
      JobStatus.MasterStatus master,
      Settings settings,
      JobType jobType,
      RecoveredState recovered,
      Clock clock) {

    MasterSnapshot snapshot = recovered.snapshot();
    context = new CoordinatorContext(settings, jobType, clock, master.attempt());
    eventLog = new EventLog(context, snapshot);
    registry = new TaskRegistry(context, snapshot);
    blacklist = new Blacklist(context, eventLog, recovered);
    RestartPolicy restartPolicy = new RestartPolicy(context, registry, eventLog, blacklist);
    registrations = new Registrations(context, registry);
    monitor = new TaskMonitor(context, registry, restartPolicy, eventLog, registrations);
    blockedLinks = new BlockedLinks(context, registry, restartPolicy, eventLog);
    completed = new CompletedCheckpoints(context, eventLog, recovered.checkpoints());
    LaneAssigner assigner = new LaneAssigner(context, registry, eventLog);
    driver =
        jobType.work() == TrainingMethod.PROGRAM
            ? new ProgramJobDriver(
                new ProgramContext(context, registry, eventLog, restartPolicy, completed))
            : new BuiltInJobDriver(context, registry, eventLog, assigner, completed, snapshot);
    if (snapshot != null && snapshot.stopping()) {
      stop = new Stop(context.now(), null);
      driver.onStopAsked();
    }
    oversized = new OversizedRequests(context, registry, eventLog);
    WaitReasons waitReasons =
        new WaitReasons(context, registry, blacklist, registrations, oversized);
    deadlines = new JobDeadlines(context, registry, restartPolicy, blacklist, waitReasons);
    statusBuilder =
        new StatusBuilder(application, master, context, eventLog, assigner, registry, completed);
    dashboard = new DashboardData(context, registry, assigner, waitReasons, snapshot);
    start = snapshot == null ? null : snapshot.start();

    if (master.attempt() > 1) {
      eventLog.note(
          JobEvent.Type.MASTER,
          "Master %s took over on %s, with %s."
              .formatted(
                  master.attempt(),
                  master.host(),
                  HumanReadable.count(recovered.containers().size(), "container")));
      eventLog.onFault("master", "was replaced");
    }
    monitor.inherit(recovered);
  }

  /** Takes one event, and returns what is to be done, in order. */
  public List<Action> handle(Event event) {
    if (outcome != null) {
      return List.of();
    }
    if (event instanceof Event.Pulsed pulsed) {
      // There are many of these, and nothing in them that cannot wait for the next tick.
      onPulse(pulsed.container(), pulsed.heartbeat());
    } else if (event instanceof Event.Heard heard) {
      monitor.onHeard(heard.container());
    } else if (event instanceof Event.Measured measured) {
      statusBuilder.onMetrics(measured.metrics());
      dashboard.charts.onMetrics(measured.metrics());
    } else if (event instanceof Event.Used used) {
      registry
          .container(used.container())
          .ifPresent(held -> held.residentBytes = used.residentBytes());
    } else if (event instanceof Event.RoomCounted room) {
      dashboard.waitReasons.onHeadroom(room.headroom());
    } else if (event instanceof Event.Wrote wrote) {
      eventLog.noteOutput(wrote.text());
    } else if (canWait(event) && ++answeredSinceTick > MOST_ANSWERED_IN_A_TICK) {
      record(event);
    } else {
      answeredSinceTick = event instanceof Event.Tick ? 0 : answeredSinceTick;
      record(event);
      reconcile();
      if (event instanceof Event.Tick || event instanceof Event.StopAsked) {
        dashboard.onTick(progress(), driver.statistics());
        maybeSave();
      }
    }
    return context.takeActions();
  }

  public JobStatus status() {
    if (outcome != null) {
      return outcome.overview().status();
    }
    String lack = deadlines.lack(start != null);
    if (registry.isRejoining()) {
      return statusAs(JobState.RECOVERING, "waiting for the containers to find the new master");
    }
    if (lack != null) {
      return statusAs(
          start == null ? JobState.WAITING : JobState.RECOVERING, "waiting for tasks: " + lack);
    }
    return statusAs(
        driver.isRecovering() ? JobState.RECOVERING : JobState.RUNNING, driver.activity());
  }

  /** How much of the job is done, from 0 to 1. */
  public double progress() {
    return statusBuilder.share(driver.progress(), schedule());
  }

  public Overview overview() {
    return outcome != null ? outcome.overview() : overviewWith(status());
  }

  public List<JobEvent> eventsAfter(long time) {
    return eventLog.eventsAfter(time);
  }

  /** Why the job cannot have this many workers, if it cannot. */
  public Optional<String> refusalToScale(int workers) {
    if (context.jobType().work() == TrainingMethod.PROGRAM
        && !context.settings().get(Options.FRAMEWORK).isCollective()) {
      return Optional.of(
          "The ranks of a plain program each have a fixed share of the work, so it cannot be"
              + " scaled.");
    }
    int lanes = context.settings().get(Options.LANES);
    return workers >= 1 && workers <= lanes
        ? Optional.empty()
        : Optional.of(
            "The job has %s, so it can have from 1 to %s. For more, start it with more --lanes."
                .formatted(
                    HumanReadable.count(lanes, "lane"), HumanReadable.count(lanes, "worker")));
  }

  /** A server's report cannot: its restart must be seen before its next report hides it. */
  private boolean canWait(Event event) {
    if (event instanceof Event.Reported reported) {
      Task task = registry.in(reported.report().container());
      return driver instanceof BuiltInJobDriver
          && task != null
          && task.role == Role.WORKER
          && reported.report().failure() == null;
    }
    return event instanceof Event.Granted;
  }

  private void record(Event event) {
    if (event instanceof Event.Granted granted) {
      blacklist.onGranted(granted.node());
      registry.onGranted(granted);
    } else if (event instanceof Event.RequestTooLarge refused) {
      oversized.onRefused(refused.role(), refused.reason(), start != null);
    } else if (event instanceof Event.RequestAccepted accepted) {
      oversized.onAccepted(accepted.role());
    } else if (event instanceof Event.Registered registered) {
      registrations.onListening(registered.address());
    } else if (event instanceof Event.Kept kept) {
      blacklist.onInherited(kept.node());
      monitor.onKept(kept.container(), kept.node());
    } else if (event instanceof Event.Reported reported) {
      monitor.onReported(reported.report(), reported.newLink());
    } else if (event instanceof Event.ContainerEnded ended) {
      monitor.onEnded(ended.container(), ended.failure());
    } else if (event instanceof Event.Dumped dumped) {
      monitor.onDumped(dumped.container(), dumped.threads());
    } else if (event instanceof Event.PreemptionNoticed notice) {
      registry
          .container(notice.container())
          .filter(container -> container.preemptionNoticed.isEmpty())
          .ifPresent(container -> container.preemptionNoticed = OptionalLong.of(context.now()));
    } else if (event instanceof Event.NodesCounted counted) {
      blacklist.onNodesCounted(counted.nodes());
    } else if (event instanceof Event.ScaleAsked scale
        && refusalToScale(scale.workers()).isEmpty()) {
      eventLog.note(
          JobEvent.Type.RESCALE,
          "Scaling to " + HumanReadable.count(scale.workers(), "worker") + ".");
      registry.scale(scale.workers());
    } else if (event instanceof Event.StopAsked) {
      onStop(null);
    } else if (event instanceof Event.Warned warned) {
      eventLog.note(JobEvent.Type.WARNING, warned.message());
    } else if (event instanceof Event.Doomed doomed) {
      onStop(doomed.reason());
    } else if (event instanceof Event.FolderMade made
        && !driver.onFolderMade(made.id(), made.folder())) {
      context.emit(new Action.Discard(made.folder()));
    } else if (event instanceof Event.Committed committed) {
      // Also for an attempt that was given up as too slow: the checkpoint is there all the same.
      completed.onCommitted(committed.checkpoint());
      driver.onCommitted(committed.id(), committed.checkpoint());
    } else if (event instanceof Event.Pruned pruned) {
      completed.onPruned(pruned.removed());
    } else if (event instanceof Event.StorageFailed failed) {
      driver.onStorageFailed(failed.id(), failed.reason());
    } else if (event instanceof Event.Aborted aborted) {
      context.fail(aborted.reason());
    }
  }

  private void onStop(@Nullable String doom) {
    if (stop == null) {
      stop = new Stop(context.now(), doom);
      eventLog.note(JobEvent.Type.PHASE, "Stopping, after a checkpoint.");
      driver.onStopAsked();
    } else if (doom != null) {
      stop = new Stop(stop.since(), doom);
    }
  }

  private void onPulse(String container, Message.TaskHeartbeat heartbeat) {
    Message.TaskHeartbeat before =
        registry.container(container).map(held -> held.heartbeat).orElse(null);
    Task task = monitor.onPulse(container, heartbeat);
    if (task == null) {
      return;
    }
    dashboard.charts.onGlances(heartbeat.glances());
    if (task.index == 0 && heartbeat.progress() != null) {
      dashboard.charts.onProgress(heartbeat.progress());
    }
    boolean applied =
        task.index == 0
            && heartbeat.progress() != null
            && statusBuilder.onProgress(heartbeat.progress());
    if (applied) {
      blockedLinks.onApplied();
    }
    if (task.role == Role.WORKER) {
      blockedLinks.onWorkerPulse(task, heartbeat.silentLinks());
    }
    boolean beaten = before == null || before.beats() != heartbeat.beats();
    if (beaten && (task.role == Role.SERVER || driver instanceof ProgramJobDriver)) {
      completed.deadline.onBeat();
    }
    // A server's beats are checkpoints, which go on while training stands still.
    boolean worked =
        task.role == Role.WORKER
            || !(driver instanceof BuiltInJobDriver workflow && workflow.isTraining());
    if (applied || (worked && beaten)) {
      deadlines.onMoved();
    }
  }

  private void reconcile() {
    monitor.reconcile();
    // Until every kept agent has reported, any orders could undo what the last master set going.
    if (context.failure() == null && !registry.isRejoining()) {
      monitor.yieldPreempted(driver::isSavedSince);
      blockedLinks.reconcile();
      maybeStart();
      if (start != null && driver.advance()) {
        deadlines.onMoved();
      }
      completed.deadline.reconcile();
      deadlines.check(start != null, driver.activity());
      if (maybeEnd()) {
        return;
      }
      driver.order(start != null);
    }
    if (!maybeFail()) {
      blacklist.reconcile(registry.request(), deadlines.lack(start != null) != null);
    }
  }

  private void maybeStart() {
    if (start == null && deadlines.lack(false) == null) {
      CheckpointRef resumed = completed.newest();
      int gpus = context.settings().get(Options.WORKER_GPUS);
      start = new MasterSnapshot.Start(context.wall(), resumed == null ? 0 : resumed.rows());
      eventLog.note(
          JobEvent.Type.PHASE,
          "%s, with %s%s and %s."
              .formatted(
                  context.jobType().work() == TrainingMethod.PROGRAM
                      ? "Starting the program"
                      : "Reading the input",
                  HumanReadable.count(registry.running(Role.WORKER).size(), "worker"),
                  gpus == 0 ? "" : " (" + HumanReadable.count(gpus, "GPU") + " each)",
                  HumanReadable.count(registry.of(Role.SERVER).size(), "server")));
    }
  }

  private boolean maybeEnd() {
    Succeeded done = driver.success();
    if (done != null) {
      end(JobState.SUCCEEDED, "", done);
    } else if (!maybeFail() && stop != null && driver.isSavedSince(stop.since())) {
      String doom = stop.doom();
      CheckpointRef newest = completed.newest();
      String kept =
          newest == null
              ? "before any checkpoint"
              : "at step " + HumanReadable.number(newest.step());
      String stopped = "Stopped %s. Submit the same command to go on.".formatted(kept);
      end(
          doom == null ? JobState.STOPPED : JobState.FAILED,
          doom == null ? stopped : doom + " " + stopped,
          null);
    }
    return outcome != null;
  }

  private boolean maybeFail() {
    String failure = context.failure();
    if (failure != null) {
      end(JobState.FAILED, failure, null);
    }
    return failure != null;
  }

  private void end(JobState state, String diagnostics, @Nullable Succeeded done) {
    eventLog.note(JobEvent.Type.END, done == null ? diagnostics : "The job succeeded.");
    InputStatistics statistics = driver.statistics();
    Summary summary = statusBuilder.summary(state, diagnostics, done, start, statistics);
    JobStatus status = statusAs(state, done == null ? diagnostics : "done");
    dashboard.onTick(progress(), statistics);
    if (summary.validation() != null) {
      dashboard.charts.onValidated(summary.validation());
    }
    outcome =
        new JobOutcome(
            summary,
            overviewWith(status),
            eventLog.eventsAfter(0),
            done == null ? null : done.product());
    context.emit(new Action.Finish(outcome));
  }

  private JobStatus statusAs(JobState state, String activity) {
    return statusBuilder.status(
        state,
        activity,
        state.hasEnded() ? List.of() : dashboard.waitReasons.describe(),
        driver.progress(),
        schedule());
  }

  private Overview overviewWith(JobStatus status) {
    return dashboard.overview(status, completed.all(), eventLog.recoveries());
  }

  private @Nullable Schedule schedule() {
    InputStatistics statistics = driver.statistics();
    return statistics == null ? null : statistics.schedule();
  }

  private void maybeSave() {
    List<MasterSnapshot.TaskEntry> tasks = registry.all().stream().map(Task::entry).toList();
    // Whatever else the journal holds changes only along with an event.
    List<Object> now = List.of(tasks, eventLog.lastTime(), eventLog.settledRecoveries());
    if (outcome == null && !now.equals(saved)) {
      saved = now;
      InputStatistics statistics = driver.statistics();
      context.emit(
          new Action.Save(
              new MasterSnapshot(
                  tasks,
                  start,
                  statistics == null ? List.of() : statistics.lanes(),
                  statistics == null ? null : statistics.encoding(),
                  stop != null && stop.doom() == null,
                  eventLog.lasting(),
                  eventLog.recoveries(),
                  eventLog.firstFailure(),
                  dashboard.past(),
                  blacklist.entry())));
    }
  }
}
