package io.weft.engine.worker;

import com.google.common.collect.AbstractIterator;
import io.weft.api.Batch;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Settings;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.LaneRowCounts;
import io.weft.engine.input.Input;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.model.ModelExport;
import io.weft.models.Model;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.Partitions;
import org.jspecify.annotations.Nullable;

/** What a worker trains with, whatever its orders. */
public record WorkerContext(
    Settings settings,
    Model model,
    Input input,
    Dialer dialer,
    ProgressMonitor monitor,
    ModelExport export) {
  public Parameters newParameters() {
    return new Parameters(model.tables(), Partitions.ALL);
  }

  /** A lane's training rows, in the same order every time. Each batch replaces the one before. */
  public Iterable<Batch> scan(LaneRowCounts lane) {
    LaneBatch batch = new LaneBatch();
    long rows = lane.trainingRows();
    return () ->
        new AbstractIterator<Batch>() {
          private long from;

          @Override
          protected @Nullable Batch computeNext() {
            if (from == rows) {
              return endOfData();
            }
            long to = Math.min(rows, from + LaneBatch.SCAN_ROWS);
            input.readTraining(lane, 0, from, to, batch.content());
            batch.index();
            monitor.markProgress();
            from = to;
            return batch;
          }
        };
  }
}
