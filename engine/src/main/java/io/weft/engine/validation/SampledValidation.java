package io.weft.engine.validation;

import io.weft.api.Learner;
import io.weft.core.control.Assignment;
import io.weft.core.training.LaneRowCounts;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.table.Parameters;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Scores a sample of each lane's validation rows while the model trains, for the job's validation
 * curve. The sample is always the same rows, and the lanes take turns. For the worker's thread.
 */
public final class SampledValidation {
  /** The most rows in the samples of all the job's lanes together. */
  private static final int SAMPLE_ROWS = 8192;

  /** The shortest time between two samples of the same lane. */
  private static final Duration LEAST_PAUSE = Duration.ofSeconds(1);

  /** The worker trains for at least this many times as long as a sample took. */
  private static final int PAUSE_FACTOR = 100;

  private final WorkerContext context;
  private final List<LaneRowCounts> lanes;
  private final int rowsEach;
  private final LaneBatch batch;
  private final Parameters weights;
  private final float[] scores;
  private int samples;
  private long dueNanos;
  private long spentNanos;

  public SampledValidation(WorkerContext context, Assignment.Train assignment) {
    this.context = context;
    lanes = assignment.lanes().stream().filter(lane -> lane.validationRows() > 0).toList();
    rowsEach = Math.min(LaneBatch.SCAN_ROWS, SAMPLE_ROWS / assignment.schedule().lanes());
    weights = context.newParameters();
    batch = context.newBatch();
    scores = new float[rowsEach * context.model().learner().scoresPerRow()];
    dueNanos = context.monitor().nowNanos();
  }

  /**
   * If a sample is due, reads its rows and returns their keys. The caller fills in the weights, and
   * then calls {@link #finish}. Null if none is due.
   */
  public @Nullable Parameters maybeBegin() {
    long began = context.monitor().nowNanos();
    if (lanes.isEmpty() || began - dueNanos < 0) {
      return null;
    }
    LaneRowCounts lane = lane();
    context
        .input()
        .readValidation(lane, 0, Math.min(rowsEach, lane.validationRows()), batch.content());
    batch.index();
    weights.useKeys(batch.keys());
    spentNanos = context.monitor().nowNanos() - began;
    return weights;
  }

  /**
   * Scores the sample. If a score is not finite the sample is dropped, and the fault is left for
   * the training loss or the final validation to report.
   */
  public void finish() {
    long began = context.monitor().nowNanos();
    Learner learner = context.model().learner();
    learner.predict(batch, weights, scores);
    if (IntStream.range(0, batch.rows() * learner.scoresPerRow())
        .allMatch(i -> Float.isFinite(scores[i]))) {
      MetricAccumulator metrics =
          new MetricAccumulator(learner.target(), learner.scoresPerRow(), false);
      metrics.add(batch, scores);
      context.monitor().addSampledScores(metrics.ofLane(lane().lane(), null));
    }

    long now = context.monitor().nowNanos();
    // The first samples get only the shortest pause, because the curve has no point until every
    // lane has had a turn.
    long cost = ++samples < lanes.size() ? 0 : spentNanos + now - began;
    dueNanos = now + Math.max(LEAST_PAUSE.toNanos() / lanes.size(), PAUSE_FACTOR * cost);
  }

  private LaneRowCounts lane() {
    return lanes.get(samples % lanes.size());
  }
}
