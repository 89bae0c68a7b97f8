package io.weft.am.coordinator.checkpoints;

import static io.weft.core.HumanReadable.time;

import com.google.common.collect.Comparators;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Backoff;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Event;
import io.weft.core.settings.Options;
import io.weft.core.status.JobStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes one checkpoint at a time from an empty folder to its commit, and paces the tries that fail.
 *
 * <p>It has two sources: the servers of a job that Weft trains, and the ranks of a user's program.
 * A source says when to {@link #begin}, has its tasks write the files, and then calls {@link
 * #commit}, {@link #fail} or {@link #abandon}. This class deals with the file system.
 *
 * <pre>
 * Idle         -> MakingFolder  the source begins a try
 * MakingFolder -> Writing       the folder has been made
 * Writing      -> Committing    the tasks have written every file
 * Committing   -> Idle          the checkpoint is committed
 * MakingFolder, Writing -> Idle             the try is abandoned, since its tasks are gone
 * MakingFolder, Writing, Committing -> Idle the try failed, or the file system did not answer
 * </pre>
 *
 * <p>Each try has an id and a folder of its own, so a late writer or a late answer cannot reach
 * another try. After a failure the pause is 1 s and doubles, up to {@code --checkpoint-every}. Once
 * something waits for a checkpoint the doubling starts afresh and has no such cap, since whatever
 * waits gives up after a few tries.
 *
 * <p>A checkpoint is <em>overdue</em> once {@link #OVERDUE_AFTER} has passed since its first try
 * began. The status shows this and the user is warned, but the tries go on as before. A large model
 * always takes long to write, so until a try has failed, that time starts afresh whenever the
 * writers make progress.
 */
public final class CheckpointCoordinator {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);

  private static final Duration OVERDUE_AFTER = Duration.ofSeconds(30);

  /** The wait for one checkpoint, over all its tries. */
  private static final class Wait {
    final long since;
    long movedAt;
    String holdUp = "";
    boolean failed;
    boolean warned;

    Wait(long since) {
      this.since = since;
      movedAt = since;
    }
  }

  private sealed interface State {}

  private record Idle(long since) implements State {}

  private record MakingFolder(long id, long since) implements State {}

  /** The tasks write their files in {@code folder}. */
  public record Writing(long id, String folder) implements State {}

  private record Committing(Action.Commit commit, long since, Consumer<CheckpointRef> then)
      implements State {}

  public final CompletedCheckpoints completed;

  private final CoordinatorContext context;
  private State state;
  private @Nullable Wait wait;
  private boolean urgent;
  private int failures;
  private int failuresWhileUrgent;
  private String lastFailure = "";

  public CheckpointCoordinator(CoordinatorContext context, List<CheckpointRef> newestFirst) {
    this.context = context;
    completed = new CompletedCheckpoints(context, newestFirst);

    state = new Idle(context.now());
  }

  public boolean isIdle() {
    return state instanceof Idle;
  }

  public boolean isCommitting() {
    return state instanceof Committing;
  }

  public Optional<Writing> writing() {
    return state instanceof Writing writing ? Optional.of(writing) : Optional.empty();
  }

  /** The tries that have failed in a row. */
  public int failures() {
    return failures;
  }

  /** Fails the job if so many tries in a row have failed while something waited for them. */
  public void failJobAfter(int tries) {
    if (failuresWhileUrgent >= tries) {
      context.fail("The job's last checkpoint failed %s times: %s", tries, lastFailure);
    }
  }

  public JobStatus.@Nullable OverdueCheckpoint overdue() {
    return wait != null && (wait.warned || context.hasPassed(OVERDUE_AFTER, wait.movedAt))
        ? new JobStatus.OverdueCheckpoint((context.now() - wait.since) / 1000, wait.holdUp)
        : null;
  }

  /** Warns once of each checkpoint that is overdue. */
  public void warnIfOverdue() {
    JobStatus.OverdueCheckpoint overdue = overdue();
    if (overdue != null && wait != null && !wait.warned) {
      wait.warned = true;
      context.warn(
          "A checkpoint is overdue: it was begun %s ago, and %s. A rollback would lose all work"
              + " since the last one. Check the file system and its DataNodes.",
          time(Duration.ofSeconds(overdue.seconds())), overdue.reason());
    }
  }

  /**
   * Fails a try that the file system leaves unanswered. {@code waitedFor} says whether something,
   * such as the job's end, waits for a checkpoint; tries then do not wait for the usual interval.
   */
  public void reconcile(boolean waitedFor) {
    urgent = waitedFor;
    failuresWhileUrgent = urgent ? failuresWhileUrgent : 0;
    Duration timeout = context.get(Options.PROGRESS_TIMEOUT);
    if ((state instanceof MakingFolder making && context.hasPassed(timeout, making.since()))
        || (state instanceof Committing commit && context.hasPassed(timeout, commit.since()))) {
      fail("the file system did not answer in " + time(timeout));
    }
  }

  /** Whether a try may begin. {@code interval} is the pause after a try that did not fail. */
  public boolean mayBegin(Duration interval) {
    Duration pause = Backoff.after(urgent ? failuresWhileUrgent : failures, FIRST_PAUSE);
    if (!urgent) {
      Duration longest = context.get(Options.CHECKPOINT_EVERY);
      pause = failures == 0 ? interval : Comparators.min(pause, longest);
    }
    return state instanceof Idle idle && context.hasPassed(pause, idle.since());
  }

  public void begin(String why) {
    long id = context.nextStamp();
    context.log("Beginning checkpoint try %s, because %s.", id, why);
    context.emit(new Action.MakeFolder(id, Action.MakeFolder.Purpose.CHECKPOINT));
    enter(new MakingFolder(id, context.now()), "the file system has not made its folder");
  }

  /** Commits the try that is being written, and calls {@code then} if that succeeds in time. */
  public void commit(Action.Commit commit, Consumer<CheckpointRef> then) {
    context.emit(commit);
    enter(new Committing(commit, context.now(), then), "the file system has not committed it");
  }

  public void fail(String reason) {
    discard();
    enter(state, "the last try failed (%s)".formatted(reason)).failed = true;
    failures++;
    failuresWhileUrgent += urgent ? 1 : 0;
    lastFailure = reason;
    context.warn("A checkpoint failed and will be tried again: %s", reason);
  }

  /** Drops a try whose tasks are gone, which is no failure. A commit under way is left to end. */
  public void abandon(String why) {
    if (!isIdle() && !isCommitting()) {
      context.log("Abandoning the checkpoint, because %s.", why);
      discard();
    }
  }

  /** The tasks hold nothing to save. The interval starts afresh, and no checkpoint is overdue. */
  public void onNothingToSave() {
    if (isIdle()) {
      state = new Idle(context.now());
      wait = null;
    }
  }

  /** Lets the next tries begin with a clean record. */
  public void forgetFailures() {
    failures = 0;
    failuresWhileUrgent = 0;
    wait = null;
  }

  /** A task that writes checkpoints has got on with its work. */
  public void onWriterProgress() {
    if (state instanceof Writing && wait != null && !wait.failed) {
      wait.movedAt = context.now();
    }
  }

  /** Takes in an event, and ignores one that is not about checkpoints. */
  public void record(Event event) {
    if (event instanceof Event.FolderMade made && awaits(made.id())) {
      enter(new Writing(made.id(), made.folder()), "the tasks have not finished writing it");
    } else if (event instanceof Event.FolderMade late) {
      context.emit(new Action.Discard(late.folder()));
    } else if (event instanceof Event.Committed committed) {
      // Record the checkpoint even if its try was given up as too slow, since it has been committed
      // all the same.
      completed.onCommitted(committed.checkpoint());
      if (state instanceof Committing committing && awaits(committed.id())) {
        state = new Idle(context.now());
        forgetFailures();
        committing.then().accept(committed.checkpoint());
      }
    } else if (event instanceof Event.StorageFailed failed && awaits(failed.id())) {
      fail(failed.reason());
    } else if (event instanceof Event.Pruned pruned) {
      completed.onPruned(pruned.removed());
    }
  }

  /** Whether the file system owes an answer to the action with this id. */
  private boolean awaits(long id) {
    return (state instanceof MakingFolder making && making.id() == id)
        || (state instanceof Committing committing && committing.commit().id() == id);
  }

  /** {@code holdUp} says in words what the checkpoint waits for in that state. */
  private Wait enter(State next, String holdUp) {
    state = next;
    wait = wait == null ? new Wait(context.now()) : wait;
    wait.holdUp = holdUp;
    return wait;
  }

  private void discard() {
    if (state instanceof Writing writing) {
      context.emit(new Action.Discard(writing.folder()));
    } else if (state instanceof Committing committing) {
      context.emit(new Action.Discard(committing.commit().folder()));
    }
    state = new Idle(context.now());
  }
}
