package io.weft.am.coordinator.builtin;

import static java.util.Objects.requireNonNull;

import io.weft.am.coordinator.checkpoints.CheckpointCoordinator;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.control.Assignment;
import io.weft.core.control.TaskState;
import io.weft.core.control.TaskState.CutState;
import io.weft.core.settings.Options;
import io.weft.core.storage.StoredFile;
import io.weft.core.training.EpochScore;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingPosition;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The servers as a source of checkpoints. Their files must hold the same batches, which takes a
 * <em>cut</em> in two steps while the {@link CheckpointCoordinator} is writing. First the servers
 * hold training and report their cursors. Then each goes on to every lane's highest cursor, takes a
 * snapshot, and trains on while it writes that.
 */
final class ServerCheckpoints {
  /** How long servers may hold training up for a cut. It doubles while that is too short. */
  private static final Duration FIRST_HOLD = Duration.ofSeconds(2);

  /** The job fails after this many failed tries at a checkpoint that it needs in order to end. */
  private static final int MOST_FAILURES = 6;

  /** One try, for the given generation of the servers. */
  private record Try(Assignment.Servers servers, long began) {}

  private record Saved(Try made, CheckpointRef checkpoint) {}

  private final CoordinatorContext context;
  private final ServerGroup servers;
  private final CheckpointCoordinator coordinator;
  private @Nullable Try current;

  /** The cursors at which the present try cuts; null until all servers have reported theirs. */
  private @Nullable List<Long> target;

  /** What the present try adds to; null if it is a whole checkpoint. */
  private @Nullable IncrementChain base;

  private @Nullable IncrementChain chain;
  private @Nullable Saved last;
  private int lateCuts;

  ServerCheckpoints(
      CoordinatorContext context, ServerGroup servers, CheckpointCoordinator coordinator) {
    this.context = context;
    this.servers = servers;
    this.coordinator = coordinator;
  }

  /** The checkpoint request to put in the servers' orders; null unless a try is being written. */
  Assignment.@Nullable Cut cut() {
    long hold = FIRST_HOLD.toMillis() << Math.min(lateCuts, 4);
    return coordinator
        .writing()
        .map(it -> new Assignment.Cut(it.id(), it.folder(), hold, target, base != null))
        .orElse(null);
  }

  /** The newest checkpoint that this master took of the generation that serves now. */
  @Nullable CheckpointRef lastOfThisGeneration() {
    return last != null && last.made().servers().equals(servers.serving())
        ? last.checkpoint()
        : null;
  }

  /** Whether a try that began at or after the given time has been committed. */
  boolean hasSavedSince(long time) {
    return last != null && last.made().began() >= time;
  }

  void onServerProgress() {
    coordinator.onWriterProgress();
  }

  /**
   * Moves the present try on, or begins one that is due. {@code judge} is null unless the master
   * judges each epoch.
   */
  void reconcile(
      boolean stopping, boolean preempted, Schedule schedule, @Nullable EarlyStopping judge) {
    Assignment.Servers serving = servers.serving();
    boolean needed = stopping || (judge == null ? servers.isFinished() : judge.awaitsCheckpoint());
    if (current != null && !current.servers().equals(serving)) {
      coordinator.abandon("a server was lost");
    }
    coordinator.reconcile(needed || preempted);
    coordinator.writing().ifPresent(writing -> watch(writing, schedule, judge));
    if (serving == null) {
      coordinator.onNothingToSave();
    } else if (coordinator.mayBegin(context.get(Options.CHECKPOINT_EVERY))) {
      current = new Try(serving, context.now());
      target = null;
      base = null;
      coordinator.begin(
          needed
              ? "the job or an epoch is ending"
              : preempted ? "YARN wants a container back" : "one is due");
    }
    if (needed) {
      coordinator.failJobAfter(MOST_FAILURES);
    }
  }

  private void watch(
      CheckpointCoordinator.Writing writing, Schedule schedule, @Nullable EarlyStopping judge) {
    List<CutState.Dropped> dropped = reported(CutState.Dropped.class, writing.id());
    List<CutState.Held> held = reported(CutState.Held.class, writing.id());
    List<CutState.Written> written = reported(CutState.Written.class, writing.id());
    if (!dropped.isEmpty()) {
      lateCuts += dropped.get(0).late() ? 1 : 0;
      coordinator.fail(dropped.get(0).reason());
    } else if (target == null && held.size() == servers.size()) {
      target = highestCursors(held);
      // A checkpoint from which the model may be exported is never an increment.
      long cursor = Collections.min(target);
      boolean isLast =
          cursor >= schedule.end() || (judge != null && cursor % schedule.batchesPerEpoch() == 0);
      base = chain != null && chain.accepts(held) && !isLast ? chain : null;
    } else if (written.size() == servers.size()) {
      TrainingPosition applied = written.get(0).position();
      TrainingPosition position = judge == null ? applied : applied.with(judge.scoresAt(applied));
      Optional<CheckpointRef> best =
          judge == null || position.scores().isEmpty()
              ? Optional.empty()
              : judge.checkpointOf(EpochScore.best(position.scores()));
      Action.Commit commit =
          new Action.Commit(
              writing.id(),
              writing.folder(),
              position.updates(),
              position,
              written.stream().map(CutState.Written::part).toList(),
              base == null ? null : base.path(),
              List.of(),
              best.map(CheckpointRef::path).orElse(null));
      coordinator.commit(commit, checkpoint -> onCommitted(commit, checkpoint));
    }
  }

  private void onCommitted(Action.Commit commit, CheckpointRef checkpoint) {
    last = new Saved(requireNonNull(current), checkpoint);
    long bytes = commit.parts().stream().mapToLong(StoredFile::length).sum();
    chain =
        base == null
            ? new IncrementChain(commit.id(), checkpoint.path(), 0, 0)
            : base.with(commit.id(), checkpoint.path(), bytes);
    lateCuts = 0;
  }

  private <T extends CutState> List<T> reported(Class<T> type, long id) {
    return servers.states().stream()
        .map(TaskState.Server::cut)
        .filter(cut -> cut != null && cut.id() == id && type.isInstance(cut))
        .map(type::cast)
        .toList();
  }

  private static List<Long> highestCursors(List<CutState.Held> held) {
    return IntStream.range(0, held.get(0).cursors().size())
        .mapToObj(lane -> held.stream().mapToLong(it -> it.cursors().get(lane)).max().orElseThrow())
        .toList();
  }
}
