package io.weft.am.coordinator.program;

import com.google.common.collect.Lists;
import io.weft.am.coordinator.checkpoints.CheckpointCoordinator;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.control.RunSpec;
import io.weft.core.control.TaskState;
import io.weft.core.settings.CheckpointWriters;
import io.weft.core.settings.Options;
import io.weft.core.storage.StoredFile;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A program's ranks as a source of checkpoints. The program saves steps on its local disks when it
 * likes. This class finds the newest step that every writing rank has finished, and has the agents
 * copy it into the {@link CheckpointCoordinator}'s folder. Steps that are overtaken meanwhile are
 * skipped.
 *
 * <p>The steps of a {@code --checkpoint-folder} are the first worker's. Once that has uploaded one,
 * the other workers of a collective add their own files to it.
 */
final class ProgramCheckpoints {
  /** After this many failures in a row, a restart or the job's end waits no longer. */
  private static final int MOST_FAILURES_WAITED_FOR = 3;

  private final CoordinatorContext context;
  private final CheckpointCoordinator coordinator;

  // The ranks that write the present try, and the step that it saves.
  private List<RankAssignment> writers = List.of();
  private long step;

  private @Nullable String base;
  private long begunAt;

  private Duration lastDuration = Duration.ZERO;

  /** A step that cannot be made whole, since a rank died before its own part was seen to be. */
  private long spoiledStep = -1;

  private long savedStep = -1;
  private @Nullable Long savedAt;
  private boolean hasUnsavedStep;

  ProgramCheckpoints(CoordinatorContext context, CheckpointCoordinator coordinator) {
    this.context = context;
    this.coordinator = coordinator;
  }

  /** The newest step that this group has committed; as in an agent's orders, -1 for none. */
  long savedStep() {
    return savedStep;
  }

  /** How long the last checkpoint took to upload and commit. */
  Duration lastDuration() {
    return lastDuration;
  }

  boolean hasSavedSince(long time) {
    return savedAt != null && savedAt >= time;
  }

  /**
   * Whether no try is under way, and either every finished step is saved or saving has failed too
   * often to wait for.
   */
  boolean isSettled() {
    return coordinator.isIdle()
        && (!hasUnsavedStep || coordinator.failures() >= MOST_FAILURES_WAITED_FOR);
  }

  /** A new group counts its steps from the checkpoint that it restores, which may be older. */
  void onNewGroup() {
    savedStep = -1;
    spoiledStep = -1;
    coordinator.forgetFailures();
  }

  /** A new run of a rank, from the newest checkpoint. */
  RankAssignment.Run newRun(Task task, int rank, int restarts) {
    CheckpointRef from = coordinator.completed.newest();
    String path = from == null ? null : from.path();
    RunSpec spec =
        new RunSpec(context.nextStamp(), rank, restarts, path, from == null ? 0 : from.step());
    return new RankAssignment.Run(task, task.incarnation(), spec, from);
  }

  Optional<Assignment.Transfer> transferOf(RankAssignment rank) {
    return coordinator
        .writing()
        .filter(unused -> writers.contains(rank))
        .flatMap(
            writing ->
                (isAddingTo(rank)
                        ? writers.get(0).folderFiles(writing.id())
                        : Optional.of(List.<String>of()))
                    .map(
                        first ->
                            new Assignment.Transfer.Step(
                                writing.id(), writing.folder(), step, base, first)));
  }

  /**
   * Moves the present try on, or begins one for a newly finished step. {@code last} is true if no
   * more steps will come, and the caller waits for {@link #isSettled}.
   */
  void reconcile(RankGroup group, boolean last) {
    coordinator.reconcile(last);
    coordinator.writing().ifPresent(this::watch);
    boolean allWrite = context.get(Options.CHECKPOINT_WRITERS) == CheckpointWriters.ALL;
    List<RankAssignment> ranks = allWrite ? group.workers() : List.of(group.first());
    boolean othersAdd =
        context.settings().has(Options.CHECKPOINT_FOLDER)
            && context.get(Options.FRAMEWORK).isCollective();
    List<RankAssignment> senders = othersAdd ? group.workers() : ranks;
    Optional<Long> newest =
        Lists.reverse(group.first().finishedSteps()).stream()
            .filter(
                each ->
                    each > Math.max(savedStep, spoiledStep)
                        && senders.stream().noneMatch(RankAssignment::isLost))
            .filter(each -> ranks.stream().allMatch(rank -> rank.finishedSteps().contains(each)))
            .findFirst();
    hasUnsavedStep = newest.isPresent();
    // What the first worker saved as it ended, the others may not even have begun.
    boolean othersStillSave =
        othersAdd
            && !group.first().isActive()
            && senders.stream().anyMatch(RankAssignment::isActive);
    if (newest.isEmpty() || (last && isSettled())) {
      coordinator.onNothingToSave();
    } else if (!othersStillSave && coordinator.mayBegin(Duration.ZERO)) {
      writers = senders;
      CheckpointRef before = coordinator.completed.newest();
      // A try may have failed for a file that an earlier checkpoint has lost.
      base = before == null || coordinator.failures() > 0 ? null : before.path();
      begunAt = context.now();
      step = newest.get();
      coordinator.begin("the program has finished step " + step);
    }
  }

  private boolean isAddingTo(RankAssignment rank) {
    return context.settings().has(Options.CHECKPOINT_FOLDER) && !rank.equals(writers.get(0));
  }

  private void watch(CheckpointCoordinator.Writing writing) {
    List<TaskState.Transferred> sent = RankAssignment.transferred(writers, writing.id());
    Optional<String> error = RankAssignment.firstError(sent);
    List<RankAssignment> endedAdders =
        writers.stream().filter(rank -> isAddingTo(rank) && !rank.isActive()).toList();
    Optional<String> spoiler =
        RankAssignment.firstError(RankAssignment.transferred(endedAdders, writing.id()));
    if (spoiler.isPresent()) {
      spoiledStep = step;
      coordinator.abandon(spoiler.get());
    } else if (error.isPresent()) {
      coordinator.fail(error.get());
    } else if (writers.stream().anyMatch(RankAssignment::isLost)) {
      coordinator.abandon("a rank that writes it was lost");
    } else if (sent.size() == writers.size()) {
      List<StoredFile> parts = sent.stream().flatMap(each -> each.parts().stream()).toList();
      coordinator.commit(
          new Action.Commit(
              writing.id(),
              writing.folder(),
              step,
              null,
              parts,
              null,
              sent.stream().flatMap(each -> each.uses().stream()).distinct().toList(),
              null),
          checkpoint -> {
            lastDuration = Duration.ofMillis(context.now() - begunAt);
            savedStep = step;
            savedAt = context.now();
          });
    }
  }
}
