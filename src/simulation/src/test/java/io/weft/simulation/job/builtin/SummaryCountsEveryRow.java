package io.weft.simulation.job.builtin;

import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.TrainingMethod;
import io.weft.simulation.cluster.Invariant;
import java.util.Collections;

/** A job that succeeded reports every training row in each epoch, and each validation row once. */
public final class SummaryCountsEveryRow implements Invariant {
  private final TrainingJob job;

  public SummaryCountsEveryRow(TrainingJob job) {
    this.job = job;
  }

  @Override
  public void onEnd(Summary summary) {
    if (summary.state() != JobState.SUCCEEDED) {
      return;
    }
    // Passes may end early, once the model has settled.
    int epochs =
        job.type().method() == TrainingMethod.PASSES
            ? Math.max(1, Math.min(job.epochs(), summary.rowsPerEpoch().size()))
            : job.epochs();
    require(
        summary.rowsPerEpoch().equals(Collections.nCopies(epochs, job.dataset().rows())),
        "the summary counts %s",
        summary.rowsPerEpoch());
    long expected =
        job.dataset().rowCounts().stream().mapToLong(LaneRowCounts::validationRows).sum();
    long validated = summary.validation() == null ? 0 : (Long) summary.validation().get("rows");
    require(validated == expected, "%s of %s rows were validated", validated, expected);
  }
}
