package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.checkpoints.CompletedCheckpoints;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.InputStatistics;
import io.weft.am.coordinator.metrics.ValidationMetrics;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.training.EpochScore;
import io.weft.core.training.TrainingPosition;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges each epoch of a gradient job that stops early. The workers are given one epoch at a time.
 * When the servers stand at its end the workers score the validation rows, a checkpoint is
 * committed with that score and all before it, and only then may the next epoch begin.
 *
 * <p>So the newest checkpoint alone says which epoch is due and whether the job is over. After a
 * rollback, or under a new master, an epoch whose score was not committed is judged again.
 */
final class EarlyStopping {
  /** The judging of one epoch, on one generation of the servers. */
  private static final class Judging {
    final int epoch;
    final Assignment.Servers servers;
    final ValidationMetrics metrics;
    final LanePass<?, ?> pass;
    @Nullable EpochScore score;

    Judging(int epoch, Assignment.Servers servers, LaneAssigner assigner, InputStatistics input) {
      this.epoch = epoch;
      this.servers = servers;
      metrics = new ValidationMetrics(input);
      pass =
          new LanePass<>(
              assigner,
              LanePass.VALIDATE,
              due -> new Assignment.Validate(input.of(due), servers, "epoch " + epoch, false, null),
              metrics::add);
    }
  }

  private final CoordinatorContext context;
  private final LaneAssigner assigner;
  private final ServerGroup servers;
  private final CompletedCheckpoints checkpoints;
  private final InputStatistics input;
  private @Nullable Judging judging;

  EarlyStopping(
      CoordinatorContext context,
      LaneAssigner assigner,
      ServerGroup servers,
      CompletedCheckpoints checkpoints,
      InputStatistics input) {
    this.context = context;
    this.assigner = assigner;
    this.servers = servers;
    this.checkpoints = checkpoints;
    this.input = input;
  }

  @Nullable CheckpointRef newest() {
    return checkpoints.newest();
  }

  /** The committed scores. */
  List<EpochScore> scores() {
    CheckpointRef newest = checkpoints.newest();
    return newest == null ? List.of() : newest.scores();
  }

  /** The epoch that is being trained or judged, from 1. */
  int epoch() {
    return scores().size() + 1;
  }

  boolean isOver() {
    return epoch() > input.schedule().epochs()
        || EpochScore.haveStalled(scores(), context.get(Options.PATIENCE));
  }

  boolean isValidating() {
    return judging != null && judging.score == null;
  }

  /** Whether an epoch has its score, and waits for the checkpoint that will hold it. */
  boolean awaitsCheckpoint() {
    return judging != null && judging.score != null;
  }

  /** Begins, moves on or drops the judging of the epoch that is due. */
  void advance() {
    Assignment.Servers serving = servers.serving();
    if (judging != null && (judging.epoch != epoch() || !judging.servers.equals(serving))) {
      judging = null;
    }
    if (judging == null
        && serving != null
        && !isOver()
        && servers.haveEnded(epoch(), input.schedule())) {
      judging = new Judging(epoch(), serving, assigner, input);
    }
    if (judging != null && judging.score == null && judging.pass.collect()) {
      judging.score = new EpochScore(judging.metrics.loss());
      List<EpochScore> all = with(judging.score);
      int best = EpochScore.best(all);
      context.note(
          JobEvent.Type.EPOCH,
          String.format(
              Locale.ROOT,
              "Epoch %s: validation loss %.4f, %s.",
              judging.epoch,
              judging.score.loss(),
              best == all.size() ? "the best so far" : "no better than epoch " + best));
    }
  }

  /** What a worker that has lanes should do; empty if it should train. */
  Optional<Assignment> assignmentOf(Task worker) {
    return Optional.ofNullable(judging).map(now -> now.pass.assignmentOf(worker));
  }

  /** The scores to store in a checkpoint of this position. */
  List<EpochScore> scoresAt(TrainingPosition position) {
    return judging != null && judging.score != null && position.isAt(endOf(judging.epoch))
        ? with(judging.score)
        : scores();
  }

  /** A committed checkpoint of an epoch's end, if one is left. It is never an increment. */
  Optional<CheckpointRef> checkpointOf(int epoch) {
    return checkpoints.all().stream()
        .filter(saved -> saved.position() != null && saved.position().isAt(endOf(epoch)))
        .findFirst();
  }

  private long endOf(int epoch) {
    return epoch * input.schedule().batchesPerEpoch();
  }

  private List<EpochScore> with(EpochScore next) {
    return Stream.concat(scores().stream(), Stream.of(next)).toList();
  }
}
