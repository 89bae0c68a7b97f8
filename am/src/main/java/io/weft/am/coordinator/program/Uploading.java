package io.weft.am.coordinator.program;

import com.google.common.collect.Lists;
import io.weft.am.coordinator.checkpoints.CheckpointDeadline;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.HumanReadable;
import io.weft.core.control.Assignment;
import io.weft.core.control.TaskState;
import io.weft.core.settings.CheckpointWriters;
import io.weft.core.settings.Options;
import io.weft.core.training.TrainingPosition;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes a program's finished steps into checkpoints, one at a time, always the newest. */
final class Uploading {
  private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

  /** After this many failures in a row, a restart or the job's end waits no longer. */
  private static final int MOST_FAILURES_WAITED_FOR = 3;

  private record Attempt(long id, long step, List<RankAssignment> writers) {}

  private sealed interface State {}

  private record Idle(long notBefore) implements State {}

  private record Preparing(Attempt attempt, long since) implements State {}

  private record Sending(Attempt attempt, String folder) implements State {}

  private record Committing(Attempt attempt, long since) implements State {}

  private final CoordinatorContext context;
  private final CheckpointDeadline deadline;
  private State state = new Idle(0);
  private long saved = -1;
  private long savedAt = Long.MIN_VALUE;
  private int failures;
  private boolean due;

  Uploading(CoordinatorContext context, CheckpointDeadline deadline) {
    this.context = context;
    this.deadline = deadline;
  }

  /** The newest step that this cast has committed; -1 for none. */
  long saved() {
    return saved;
  }

  boolean hasSavedSince(long time) {
    return savedAt >= time;
  }

  /** Whether nothing that is finished still waits to be committed. */
  boolean isSettled() {
    return state instanceof Idle && (!due || failures >= MOST_FAILURES_WAITED_FOR);
  }

  /**
   * A new cast counts its steps from the checkpoint that it restores, which may be an older one.
   */
  void onNewCast() {
    saved = -1;
    failures = 0;
    deadline.clear();
  }

  Assignment.@Nullable Transfer transferOf(RankAssignment assigned) {
    return state instanceof Sending sending && sending.attempt().writers().contains(assigned)
        ? new Assignment.Transfer(
            sending.attempt().id(), sending.attempt().step(), sending.folder())
        : null;
  }

  /** {@code last} if nothing more will be offered, and something waits for the outcome. */
  void reconcile(List<RankAssignment> workers, boolean last) {
    Duration timeout = context.settings().get(Options.PROGRESS_TIMEOUT);
    if (state instanceof Sending sending) {
      watch(sending);
    } else if ((state instanceof Preparing preparing
            && context.hasPassed(timeout, preparing.since()))
        || (state instanceof Committing committing
            && context.hasPassed(timeout, committing.since()))) {
      onFailed("the file system did not answer in " + HumanReadable.time(timeout));
    }
    List<RankAssignment> writers =
        context.settings().get(Options.CHECKPOINT_WRITERS) == CheckpointWriters.ALL
            ? workers
            : workers.subList(0, 1);
    Optional<Long> step =
        Lists.reverse(writers.get(0).state().steps()).stream()
            .filter(
                each ->
                    each > saved
                        && writers.stream()
                            .allMatch(assigned -> assigned.state().steps().contains(each)))
            .findFirst();
    due = step.isPresent();
    if (state instanceof Idle && (!due || (last && isSettled()))) {
      deadline.clear();
    }
    if (due
        && state instanceof Idle idle
        && context.now() >= idle.notBefore()
        && !(last && isSettled())) {
      Attempt attempt = new Attempt(context.nextStamp(), step.get(), List.copyOf(writers));
      context.emit(new Action.MakeFolder(attempt.id(), Action.MakeFolder.Purpose.CHECKPOINT));
      state = new Preparing(attempt, context.now());
      deadline.onStage(CheckpointDeadline.Stage.FOLDER);
    }
  }

  boolean onFolderMade(long id, String folder) {
    if (state instanceof Preparing preparing && preparing.attempt().id() == id) {
      state = new Sending(preparing.attempt(), folder);
      deadline.onStage(CheckpointDeadline.Stage.WRITING);
      return true;
    }
    return false;
  }

  void onCommitted(long id) {
    if (state instanceof Committing committing && committing.attempt().id() == id) {
      saved = committing.attempt().step();
      savedAt = context.now();
      deadline.clear();
      failures = 0;
      state = new Idle(0);
    }
  }

  void onStorageFailed(long id, String reason) {
    if ((state instanceof Preparing preparing && preparing.attempt().id() == id)
        || (state instanceof Committing committing && committing.attempt().id() == id)) {
      onFailed(reason);
    }
  }

  private void watch(Sending sending) {
    Attempt attempt = sending.attempt();
    List<TaskState.Transferred> sent =
        attempt.writers().stream()
            .flatMap(assigned -> assigned.transferred(attempt.id()).stream())
            .toList();
    Optional<String> error =
        sent.stream().map(TaskState.Transferred::error).filter(Objects::nonNull).findFirst();
    if (error.isPresent() || attempt.writers().stream().anyMatch(RankAssignment::isLost)) {
      context.emit(new Action.Discard(sending.folder()));
      state = new Idle(0);
      error.ifPresent(this::onFailed);
    } else if (sent.size() == attempt.writers().size()) {
      context.emit(
          new Action.Commit(
              attempt.id(),
              sending.folder(),
              new TrainingPosition(List.of(), attempt.step(), List.of(), List.of()),
              sent.stream().flatMap(each -> each.parts().stream()).toList(),
              null));
      state = new Committing(attempt, context.now());
      deadline.onStage(CheckpointDeadline.Stage.COMMIT);
    }
  }

  private void onFailed(String reason) {
    deadline.onFailed(reason);
    state = new Idle(context.now() + (RETRY_PAUSE.toMillis() << Math.min(failures++, 5)));
  }
}
