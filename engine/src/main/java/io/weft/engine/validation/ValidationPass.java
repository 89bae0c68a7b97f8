package io.weft.engine.validation;

import io.weft.api.Learner;
import io.weft.api.Values;
import io.weft.core.SplitMix64;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.settings.Options;
import io.weft.core.training.GroupScores;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.LaneScores;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.model.WeightSource;
import io.weft.engine.worker.StagedWrites;
import io.weft.engine.worker.WorkerContext;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Scores some lanes' validation rows with a model, a batch at a time. */
public final class ValidationPass {
  private final WorkerContext context;
  private final Assignment.Validate assignment;
  private final long term;
  private final List<LaneRowCounts> lanes;
  private final LaneBatch batch;
  private final float[] scores;
  private final List<LaneScores> done = new ArrayList<>();
  private MetricAccumulator metrics;
  private GroupSorter grouped = new GroupSorter();

  public ValidationPass(WorkerContext context, Assignment.Validate assignment, long term) {
    this.context = context;
    this.assignment = assignment;
    this.term = term;
    this.lanes = assignment.lanes();
    this.batch = context.newBatch();
    this.scores = new float[LaneBatch.SCAN_ROWS * context.model().learner().scoresPerRow()];
    this.metrics = newMetrics();
  }

  /** The first batch that has not been {@linkplain #score scored}; null once all have. */
  public @Nullable LaneBatch next() {
    while (done.size() < lanes.size()) {
      LaneRowCounts lane = lanes.get(done.size());
      long to = Math.min(lane.validationRows(), metrics.rows() + LaneBatch.SCAN_ROWS);
      if (metrics.rows() < to) {
        context.input().readValidation(lane, metrics.rows(), to, batch.content());
        batch.index();
        return batch;
      }
      done.add(metrics.ofLane(lane.lane(), writeGroups(lane.lane())));
      metrics = newMetrics();
    }
    return null;
  }

  public void score(Values weights) {
    context.model().learner().predict(batch, weights, scores);
    metrics.add(batch, scores);
    for (int row = 0; assignment.groupFolder() != null && row < batch.rows(); row++) {
      if (batch.group(row) != 0) {
        grouped.add(
            new ScoredRow(
                SplitMix64.mix(batch.group(row)),
                scores[row] + 0f,
                batch.weight(row),
                batch.label(row) == 1));
      }
    }
    context.monitor().markProgress();
  }

  /** Scores every batch with weights that are at hand. */
  public PassResult scoreAll(WeightSource weights) {
    while (next() != null) {
      score(weights.of(batch));
    }
    return result();
  }

  public PassResult result() {
    return new PassResult.Validated(List.copyOf(done));
  }

  private MetricAccumulator newMetrics() {
    Learner learner = context.model().learner();
    return new MetricAccumulator(learner.target(), learner.scoresPerRow(), assignment.inFull());
  }

  /**
   * The term makes the file's name unique, since a worker that was given up may still be writing
   * the same lane.
   */
  private @Nullable GroupScores writeGroups(int lane) {
    String folder = assignment.groupFolder();
    if (folder == null) {
      return null;
    }
    GroupSorter rows = grouped;
    grouped = new GroupSorter();
    int buckets = GroupScores.bucketsFor(context.settings().get(Options.LANES));
    GroupAuc files = new GroupAuc(context.export().disk(), context.monitor());
    return StagedWrites.attempt(
            context.export().disk(),
            folder,
            () -> files.write(rows, buckets, folder, "groups-%s-%s".formatted(lane, term)))
        .orElse(null);
  }
}
