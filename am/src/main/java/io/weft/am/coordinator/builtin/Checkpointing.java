package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.checkpoints.CheckpointDeadline;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.HumanReadable;
import io.weft.core.control.Assignment;
import io.weft.core.control.TaskState;
import io.weft.core.control.TaskState.CutState;
import io.weft.core.settings.Options;
import io.weft.core.storage.StoredFile;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes the servers through one checkpoint at a time: hold, cut, write, commit. */
final class Checkpointing {
  /** How long servers may hold training up for a cut. It doubles while that is too short. */
  private static final Duration FIRST_PATIENCE = Duration.ofSeconds(2);

  private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

  /** One try. {@code began} is on the coordinator's clock. */
  record Attempt(long id, long generation, long began) {}

  /** A checkpoint that this master committed. */
  record Taken(Attempt attempt, CheckpointRef checkpoint) {}

  private sealed interface State {}

  private record Idle(long since) implements State {}

  private record Preparing(Attempt attempt) implements State {}

  private record Cutting(Attempt attempt, Assignment.Cut cut) implements State {}

  private record Committing(Attempt attempt, Action.Commit commit, long since) implements State {}

  private final CoordinatorContext context;
  private final ServerGroup servers;
  private final CheckpointDeadline deadline;
  private final Duration interval;
  private final Duration storageTimeout;
  private State state;
  private @Nullable Taken last;
  private @Nullable IncrementChain chain;
  private int failures;
  private int lateCuts;
  private int failuresBeforeUrgent;
  private String lastFailure = "";

  Checkpointing(CoordinatorContext context, ServerGroup servers, CheckpointDeadline deadline) {
    this.context = context;
    this.servers = servers;

    this.deadline = deadline;
    interval = context.settings().get(Options.CHECKPOINT_EVERY);
    storageTimeout = context.settings().get(Options.PROGRESS_TIMEOUT);
    state = new Idle(context.now());
  }

  Assignment.@Nullable Cut cut() {
    return state instanceof Cutting cutting ? cutting.cut() : null;
  }

  boolean isCommitting() {
    return state instanceof Committing;
  }

  @Nullable Taken last() {
    return last;
  }

  /** Whether a checkpoint that began at or after the given time has been committed. */
  boolean hasTakenSince(long time) {
    return last != null && last.attempt().began() >= time;
  }

  /** The attempts that have failed in a row while something waited for them. */
  int failuresWhileUrgent() {
    return failures - failuresBeforeUrgent;
  }

  String lastFailure() {
    return lastFailure;
  }

  /**
   * Moves the present attempt on, or begins one that is due.
   *
   * @param urgent whether something waits for a checkpoint
   * @param end the cursor of a lane that has ended
   */
  void reconcile(boolean urgent, long end) {
    failuresBeforeUrgent = urgent ? Math.min(failures, failuresBeforeUrgent) : failures;
    Assignment.Servers serving = servers.serving();
    long generation = serving == null ? 0 : serving.generation();
    if (state instanceof Preparing preparing) {
      if (preparing.attempt().generation() != generation) {
        state = new Idle(context.now());
      } else if (context.hasPassed(storageTimeout, preparing.attempt().began())) {
        onFailed("the file system did not answer in " + HumanReadable.time(storageTimeout));
      }
    } else if (state instanceof Cutting cutting) {
      if (cutting.attempt().generation() == generation) {
        watch(cutting, end);
      } else {
        context.emit(new Action.Discard(cutting.cut().folder()));
        state = new Idle(context.now());
      }
    } else if (state instanceof Committing committing
        && context.hasPassed(storageTimeout, committing.since())) {
      onFailed("the file system did not answer in " + HumanReadable.time(storageTimeout));
    }
    if (state instanceof Idle idle) {
      if (serving == null) {
        deadline.clear();
        state = new Idle(context.now());
      } else if (context.hasPassed(pause(urgent), idle.since())) {
        Attempt attempt = new Attempt(context.nextStamp(), generation, context.now());
        context.emit(new Action.MakeFolder(attempt.id(), Action.MakeFolder.Purpose.CHECKPOINT));
        state = new Preparing(attempt);
        deadline.onStage(CheckpointDeadline.Stage.FOLDER);
      }
    }
  }

  /** Returns false if the folder is not for the present attempt. */
  boolean onFolderMade(long id, String folder) {
    if (!(state instanceof Preparing preparing) || preparing.attempt().id() != id) {
      return false;
    }
    long patience = FIRST_PATIENCE.toMillis() << Math.min(lateCuts, 4);
    state = new Cutting(preparing.attempt(), new Assignment.Cut(id, folder, patience, null, false));
    deadline.onStage(CheckpointDeadline.Stage.WRITING);
    return true;
  }

  void onCommitted(long id, CheckpointRef checkpoint) {

    if (state instanceof Committing committing && committing.attempt().id() == id) {
      last = new Taken(committing.attempt(), checkpoint);
      long bytes = committing.commit().parts().stream().mapToLong(StoredFile::length).sum();
      chain =
          chain == null || committing.commit().base() == null
              ? new IncrementChain(id, checkpoint.path(), 0, 0)
              : chain.with(id, checkpoint.path(), bytes);
      failures = 0;
      lateCuts = 0;
      deadline.clear();
      state = new Idle(context.now());
    }
  }

  void onStorageFailed(long id, String reason) {
    if ((state instanceof Preparing preparing && preparing.attempt().id() == id)
        || (state instanceof Committing committing && committing.attempt().id() == id)) {
      onFailed(reason);
    }
  }

  private Duration pause(boolean urgent) {
    int tries = urgent ? failuresWhileUrgent() : failures;
    if (tries == 0) {
      return urgent ? Duration.ZERO : interval;
    }
    Duration backOff = RETRY_PAUSE.multipliedBy(1L << Math.min(tries - 1, 10));
    return urgent || backOff.compareTo(interval) < 0 ? backOff : interval;
  }

  private void watch(Cutting cutting, long end) {
    Assignment.Cut cut = cutting.cut();
    List<TaskState.Server> all = servers.states();
    List<CutState> states =
        all.stream()
            .map(TaskState.Server::cut)
            .filter(part -> part != null && part.id() == cut.id())
            .toList();
    List<CutState.Dropped> dropped = only(CutState.Dropped.class, states);
    List<CutState.Held> held = only(CutState.Held.class, states);
    List<CutState.Written> written = only(CutState.Written.class, states);
    if (!dropped.isEmpty()) {
      lateCuts += dropped.get(0).late() ? 1 : 0;
      onFailed(dropped.get(0).reason());
    } else if (cut.target() == null && held.size() == all.size()) {
      List<Long> target = highest(held);
      // The model is exported from the last checkpoint, which is therefore whole.
      boolean increment = chain != null && chain.takes(held) && Collections.min(target) < end;
      state =
          new Cutting(
              cutting.attempt(),
              new Assignment.Cut(cut.id(), cut.folder(), cut.patienceMillis(), target, increment));
    } else if (written.size() == all.size()) {
      List<StoredFile> parts = written.stream().map(CutState.Written::part).toList();
      String base = cut.increment() ? Objects.requireNonNull(chain).path() : null;
      Action.Commit commit =
          new Action.Commit(cut.id(), cut.folder(), written.get(0).position(), parts, base);
      context.emit(commit);
      state = new Committing(cutting.attempt(), commit, context.now());
      deadline.onStage(CheckpointDeadline.Stage.COMMIT);
    }
  }

  private void onFailed(String reason) {
    if (state instanceof Cutting cutting) {
      context.emit(new Action.Discard(cutting.cut().folder()));
    } else if (state instanceof Committing committing) {
      context.emit(new Action.Discard(committing.commit().folder()));
    }
    failures++;
    lastFailure = reason;
    deadline.onFailed(reason);
    state = new Idle(context.now());
  }

  private static List<Long> highest(List<CutState.Held> held) {
    return IntStream.range(0, held.get(0).cursors().size())
        .mapToObj(
            lane ->
                held.stream().mapToLong(server -> server.cursors().get(lane)).max().orElseThrow())
        .toList();
  }

  private static <T> List<T> only(Class<T> type, List<CutState> states) {
    return states.stream().filter(type::isInstance).map(type::cast).toList();
  }
}
