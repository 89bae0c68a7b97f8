package io.weft.engine.validation;

import io.weft.api.Learner;
import io.weft.api.Values;
import io.weft.core.control.PassResult;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.LaneScores;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.worker.WorkerContext;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Scores some lanes' validation rows with a model, a batch at a time. */
public final class ValidationPass {
  private final WorkerContext context;
  private final List<LaneRowCounts> lanes;
  private final LaneBatch batch;
  private final float[] scores;
  private final List<LaneScores> done = new ArrayList<>();
  private MetricAccumulator metrics;

  public ValidationPass(WorkerContext context, List<LaneRowCounts> lanes) {
    this.context = context;
    this.lanes = lanes;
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
      done.add(metrics.ofLane(lane.lane()));
      metrics = newMetrics();
    }
    return null;
  }

  public void score(Values weights) {
    context.model().learner().predict(batch, weights, scores);
    metrics.add(batch, scores);
    context.monitor().markProgress();
  }

  public PassResult result() {
    return new PassResult.Validated(List.copyOf(done));
  }

  private MetricAccumulator newMetrics() {
    Learner learner = context.model().learner();
    return new MetricAccumulator(learner.target(), learner.scoresPerRow(), true);
  }
}
