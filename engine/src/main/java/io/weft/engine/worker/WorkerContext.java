package io.weft.engine.worker;

import static com.google.common.base.Preconditions.checkArgument;

import io.weft.api.Batch;
import io.weft.api.Learner;
import io.weft.api.Table;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Settings;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LaneRowCounts;
import io.weft.data.schema.Rows;
import io.weft.engine.input.BatchLayout;
import io.weft.engine.input.Input;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.model.ModelExport;
import io.weft.models.Model;
import io.weft.ps.keys.Partitions;
import io.weft.ps.table.KeyRules;
import io.weft.ps.table.Parameters;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/**
 * What a worker trains with, whatever its orders. It is made once the encoding is known.
 *
 * @param learners the model's, and then a copy for each further core if the cores take whole lanes
 */
public record WorkerContext(
    Settings settings,
    Model model,
    Input input,
    Dialer dialer,
    ProgressMonitor monitor,
    ModelExport export,
    TaskThreads threads,
    List<Learner> learners) {
  /** For a worker with one core. */
  public WorkerContext(
      Settings settings,
      Model model,
      Input input,
      Dialer dialer,
      ProgressMonitor monitor,
      ModelExport export) {
    this(
        settings,
        model,
        input,
        dialer,
        monitor,
        export,
        new TaskThreads(1),
        List.of(model.learner()));
  }

  /**
   * Computes for up to as many items as there are {@link #learners}, each on a core of its own. The
   * work is given the number of its learner.
   */
  public <T, R> List<R> compute(List<T> items, TaskThreads.ItemWork<T, R> work) {
    checkArgument(items.size() <= learners.size());
    return threads.map(items, work);
  }

  /** The tables of a pull or a push: the model's own, and then any that {@link KeyRules} add. */
  public List<Table> tables() {
    return KeyRules.of(settings).exchanged(model.tables());
  }

  public Parameters newParameters() {
    return new Parameters(tables(), Partitions.ALL);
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
