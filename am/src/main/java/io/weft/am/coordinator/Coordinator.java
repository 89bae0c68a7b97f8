package io.weft.am.coordinator;

import io.weft.core.Words;
import io.weft.core.control.Message;
import io.weft.core.control.Recipe;
import io.weft.core.control.Role;
import io.weft.core.control.Schedule;
import io.weft.core.control.Work;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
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

  private final Context context;
  private final History history;
  private final Roster roster;
  private final Blacklist blacklist;
  private final Supervision supervision;
  private final Registrations registrations;
  private final BlockedLinks blockedLinks;
  private final OversizedRequests oversized;
  private final Catalog catalog;
  private final Course course;
  private final Patience patience;
  private final Scoreboard scoreboard;
  private final Chronicle chronicle;

  private Journal.@Nullable Start start;
  private @Nullable Stop stop;
  private @Nullable Outcome outcome;
  private int answeredSinceTick;

  /** What the last journal was written for, to tell when another is due. */
  private List<Object> saved = List.of();

  public Coordinator(
      String application,
      JobStatus.MasterStatus master,
      Settings settings,
      Recipe recipe,
      Inheritance inheritance,
      Clock clock) {

    Journal journal = inheritance.journal();
    context = new Context(settings, recipe, clock, master.attempt());
    history = new History(context, journal);
    roster = new Roster(context, journal);
    blacklist = new Blacklist(context, history, inheritance);
    Restarts restarts = new Restarts(context, roster, history, blacklist);
    registrations = new Registrations(context, roster);
    supervision = new Supervision(context, roster, restarts, history, registrations);
    blockedLinks = new BlockedLinks(context, roster, restarts, history);
    catalog = new Catalog(context, history, inheritance.checkpoints());
    Crew crew = new Crew(context, roster, history);
    course =
        recipe.work() == Work.PROGRAM
            ? new Production(new Troupe(context, roster, history, restarts, catalog))
            : new Workflow(context, roster, history, crew, catalog, journal);
    if (journal != null && journal.stopping()) {
      stop = new Stop(context.now(), null);
      course.onStopAsked();
    }
    oversized = new OversizedRequests(context, roster, history);
    Waits waits = new Waits(context, roster, blacklist, registrations, oversized);
    patience = new Patience(context, roster, restarts, blacklist, waits);
    scoreboard = new Scoreboard(application, master, context, history, crew, roster, catalog);
    chronicle = new Chronicle(context, roster, crew, waits, journal);
    start = journal == null ? null : journal.start();

    if (master.attempt() > 1) {
      history.note(
          JobEvent.Type.MASTER,
          "Master %s took over on %s, with %s."
              .formatted(
                  master.attempt(),
                  master.host(),
                  Words.count(inheritance.containers().size(), "container")));
      history.onFault("master", "was replaced");
    }
    supervision.inherit(inheritance);
  }

  /** Takes one event, and returns what is to be done, in order. */
  public List<Action> handle(Event event) {
    if (outcome != null) {
      return List.of();
    }
    if (event instanceof Event.Pulsed pulsed) {
      // There are many of these, and nothing in them that cannot wait for the next tick.
      onPulse(pulsed.container(), pulsed.pulse());
    } else if (event instanceof Event.Heard heard) {
      supervision.onHeard(heard.container());
    } else if (event instanceof Event.Measured measured) {
      scoreboard.onMetrics(measured.metrics());
      chronicle.charts.onMetrics(measured.metrics());
    } else if (event instanceof Event.Used used) {
      roster
          .container(used.container())
          .ifPresent(held -> held.residentBytes = used.residentBytes());
    } else if (event instanceof Event.RoomCounted room) {
      chronicle.waits.onHeadroom(room.headroom());
    } else if (event instanceof Event.Wrote wrote) {
      history.noteOutput(wrote.text());
    } else if (canWait(event) && ++answeredSinceTick > MOST_ANSWERED_IN_A_TICK) {
      record(event);
    } else {
      answeredSinceTick = event instanceof Event.Tick ? 0 : answeredSinceTick;
      record(event);
      reconcile();
      if (event instanceof Event.Tick || event instanceof Event.StopAsked) {
        chronicle.onTick(progress(), course.census());
        maybeSave();
      }
    }
    return context.takeActions();
  }

  public JobStatus status() {
    if (outcome != null) {
      return outcome.overview().status();
    }
    String lack = patience.lack(start != null);
    if (roster.isRejoining()) {
      return statusAs(JobState.RECOVERING, "waiting for the containers to find the new master");
    }
    if (lack != null) {
      return statusAs(
          start == null ? JobState.WAITING : JobState.RECOVERING, "waiting for tasks: " + lack);
    }
    return statusAs(
        course.isRecovering() ? JobState.RECOVERING : JobState.RUNNING, course.activity());
  }

  /** How much of the job is done, from 0 to 1. */
  public double progress() {
    return scoreboard.share(course.progress(), schedule());
  }

  public Overview overview() {
    return outcome != null ? outcome.overview() : overviewWith(status());
  }

  public List<JobEvent> eventsAfter(long time) {
    return history.eventsAfter(time);
  }

  /** Why the job cannot have this many workers, if it cannot. */
  public Optional<String> refusalToScale(int workers) {
    if (context.recipe().work() == Work.PROGRAM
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
                .formatted(Words.count(lanes, "lane"), Words.count(lanes, "worker")));
  }

  /** A server's report cannot: its restart must be seen before its next report hides it. */
  private boolean canWait(Event event) {
    if (event instanceof Event.Reported reported) {
      Task task = roster.in(reported.report().container());
      return course instanceof Workflow
          && task != null
          && task.role == Role.WORKER
          && reported.report().failure() == null;
    }
    return event instanceof Event.Granted;
  }

  private void record(Event event) {
    if (event instanceof Event.Granted granted) {
      blacklist.onGranted(granted.node());
      roster.onGranted(granted);
    } else if (event instanceof Event.RequestTooLarge refused) {
      oversized.onRefused(refused.role(), refused.reason(), start != null);
    } else if (event instanceof Event.RequestAccepted accepted) {
      oversized.onAccepted(accepted.role());
    } else if (event instanceof Event.Registered registered) {
      registrations.onListening(registered.address());
    } else if (event instanceof Event.Kept kept) {
      blacklist.onInherited(kept.node());
      supervision.onKept(kept.container(), kept.node());
    } else if (event instanceof Event.Reported reported) {
      supervision.onReported(reported.report(), reported.newLink());
    } else if (event instanceof Event.ContainerEnded ended) {
      supervision.onEnded(ended.container(), ended.failure());
    } else if (event instanceof Event.Dumped dumped) {
      supervision.onDumped(dumped.container(), dumped.threads());
    } else if (event instanceof Event.PreemptionNoticed notice) {
      roster
          .container(notice.container())
          .filter(container -> container.preemptionNoticed.isEmpty())
          .ifPresent(container -> container.preemptionNoticed = OptionalLong.of(context.now()));
    } else if (event instanceof Event.NodesCounted counted) {
      blacklist.onNodesCounted(counted.nodes());
    } else if (event instanceof Event.ScaleAsked scale
        && refusalToScale(scale.workers()).isEmpty()) {
      history.note(
          JobEvent.Type.RESCALE, "Scaling to " + Words.count(scale.workers(), "worker") + ".");
      roster.scale(scale.workers());
    } else if (event instanceof Event.StopAsked) {
      onStop(null);
    } else if (event instanceof Event.Warned warned) {
      history.note(JobEvent.Type.WARNING, warned.message());
    } else if (event instanceof Event.Doomed doomed) {
      onStop(doomed.reason());
    } else if (event instanceof Event.FolderMade made
        && !course.onFolderMade(made.id(), made.folder())) {
      context.emit(new Action.Discard(made.folder()));
    } else if (event instanceof Event.Committed committed) {
      // Also for an attempt that was given up as too slow: the checkpoint is there all the same.
      catalog.onCommitted(committed.checkpoint());
      course.onCommitted(committed.id(), committed.checkpoint());
    } else if (event instanceof Event.Pruned pruned) {
      catalog.onPruned(pruned.removed());
    } else if (event instanceof Event.StorageFailed failed) {
      course.onStorageFailed(failed.id(), failed.reason());
    } else if (event instanceof Event.Aborted aborted) {
      context.fail(aborted.reason());
    }
  }

  private void onStop(@Nullable String doom) {
    if (stop == null) {
      stop = new Stop(context.now(), doom);
      history.note(JobEvent.Type.PHASE, "Stopping, after a checkpoint.");
      course.onStopAsked();
    } else if (doom != null) {
      stop = new Stop(stop.since(), doom);
    }
  }

  private void onPulse(String container, Message.Pulse pulse) {
    Message.Pulse before = roster.container(container).map(held -> held.pulse).orElse(null);
    Task task = supervision.onPulse(container, pulse);
    if (task == null) {
      return;
    }
    chronicle.charts.onGlances(pulse.glances());
    if (task.index == 0 && pulse.progress() != null) {
      chronicle.charts.onProgress(pulse.progress());
    }
    boolean applied =
        task.index == 0 && pulse.progress() != null && scoreboard.onProgress(pulse.progress());
    if (applied) {
      blockedLinks.onApplied();
    }
    if (task.role == Role.WORKER) {
      blockedLinks.onWorkerPulse(task, pulse.silentLinks());
    }
    boolean beaten = before == null || before.beats() != pulse.beats();
    if (beaten && (task.role == Role.SERVER || course instanceof Production)) {
      catalog.deadline.onBeat();
    }
    // A server's beats are checkpoints, which go on while training stands still.
    boolean worked =
        task.role == Role.WORKER || !(course instanceof Workflow workflow && workflow.isTraining());
    if (applied || (worked && beaten)) {
      patience.onMoved();
    }
  }

  private void reconcile() {
    supervision.reconcile();
    // Until every kept agent has reported, any orders could undo what the last master set going.
    if (context.failure() == null && !roster.isRejoining()) {
      supervision.yieldPreempted(course::isSavedSince);
      blockedLinks.reconcile();
      maybeStart();
      if (start != null && course.advance()) {
        patience.onMoved();
      }
      catalog.deadline.reconcile();
      patience.check(start != null, course.activity());
      if (maybeEnd()) {
        return;
      }
      course.order(start != null);
    }
    if (!maybeFail()) {
      blacklist.reconcile(roster.request(), patience.lack(start != null) != null);
    }
  }

  private void maybeStart() {
    if (start == null && patience.lack(false) == null) {
      CheckpointRef resumed = catalog.newest();
      int gpus = context.settings().get(Options.WORKER_GPUS);
      start = new Journal.Start(context.wall(), resumed == null ? 0 : resumed.rows());
      history.note(
          JobEvent.Type.PHASE,
          "%s, with %s%s and %s."
              .formatted(
                  context.recipe().work() == Work.PROGRAM
                      ? "Starting the program"
                      : "Reading the input",
                  Words.count(roster.running(Role.WORKER).size(), "worker"),
                  gpus == 0 ? "" : " (" + Words.count(gpus, "GPU") + " each)",
                  Words.count(roster.of(Role.SERVER).size(), "server")));
    }
  }

  private boolean maybeEnd() {
    Succeeded done = course.success();
    if (done != null) {
      end(JobState.SUCCEEDED, "", done);
    } else if (!maybeFail() && stop != null && course.isSavedSince(stop.since())) {
      String doom = stop.doom();
      CheckpointRef newest = catalog.newest();
      String kept =
          newest == null ? "before any checkpoint" : "at step " + Words.number(newest.step());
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
    history.note(JobEvent.Type.END, done == null ? diagnostics : "The job succeeded.");
    Census census = course.census();
    Summary summary = scoreboard.summary(state, diagnostics, done, start, census);
    JobStatus status = statusAs(state, done == null ? diagnostics : done.activity());
    chronicle.onTick(progress(), census);
    if (summary.validation() != null) {
      chronicle.charts.onValidated(summary.validation());
    }
    outcome =
        new Outcome(
            summary,
            overviewWith(status),
            history.eventsAfter(0),
            done == null ? null : done.product());
    context.emit(new Action.Finish(outcome));
  }

  private JobStatus statusAs(JobState state, String activity) {
    return scoreboard.status(
        state,
        activity,
        state.hasEnded() ? List.of() : chronicle.waits.describe(),
        course.progress(),
        schedule());
  }

  private Overview overviewWith(JobStatus status) {
    return chronicle.overview(status, catalog.all(), history.recoveries());
  }

  private @Nullable Schedule schedule() {
    Census census = course.census();
    return census == null ? null : census.schedule();
  }

  private void maybeSave() {
    List<Journal.TaskEntry> tasks = roster.all().stream().map(Task::entry).toList();
    // Whatever else the journal holds changes only along with an event.
    List<Object> now = List.of(tasks, history.lastTime(), history.settledRecoveries());
    if (outcome == null && !now.equals(saved)) {
      saved = now;
      Census census = course.census();
      context.emit(
          new Action.Save(
              new Journal(
                  tasks,
                  start,
                  census == null ? List.of() : census.lanes(),
                  census == null ? null : census.encoding(),
                  stop != null && stop.doom() == null,
                  history.lasting(),
                  history.recoveries(),
                  history.firstFailure(),
                  chronicle.past(),
                  blacklist.entry())));
    }
  }
}
