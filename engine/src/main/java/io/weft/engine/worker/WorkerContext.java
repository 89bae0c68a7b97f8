package io.weft.engine.worker;

import io.weft.api.Batch;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Settings;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.LaneRowCounts;
import io.weft.data.schema.Rows;
import io.weft.engine.input.BatchLayout;
import io.weft.engine.input.Input;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.model.ModelExport;
import io.weft.models.Model;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.Partitions;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/** What a worker trains with, whatever its orders. It is made once the encoding is known. */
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

  public LaneBatch newBatch() {
    return new LaneBatch(new BatchLayout(model.tables(), export.card().schema()));
  }

  /** A lane's training rows, in the same order every time. Each batch replaces the one before. */
  public Iterable<Batch> scan(LaneRowCounts lane) {
    return scan(
        lane.trainingRows(), (from, to, into) -> input.readTraining(lane, 0, from, to, into));
  }

  /** The same for its validation rows. */
  public Iterable<Batch> scanValidation(LaneRowCounts lane) {
    return scan(
        lane.validationRows(), (from, to, into) -> input.readValidation(lane, from, to, into));
  }

  private interface Reader {
    void read(long from, long to, Rows into);
  }

  private Iterable<Batch> scan(long rows, Reader reader) {
    LaneBatch batch = newBatch();
    LongFunction<Batch> read =
        from -> {
          reader.read(from, Math.min(rows, from + LaneBatch.SCAN_ROWS), batch.content());
          batch.index();
          monitor.markProgress();
          return batch;
        };
    return () ->
        LongStream.iterate(0, from -> from < rows, from -> from + LaneBatch.SCAN_ROWS)
            .mapToObj(read)
            .iterator();
  }
}
