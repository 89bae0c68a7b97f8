package io.weft.engine.predict;

import com.google.common.base.Suppliers;
import io.weft.core.FatalException;
import io.weft.core.control.Assignment;
import io.weft.core.control.LaneOutput;
import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.task.Disk;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.task.TaskThreads;
import io.weft.data.plan.Scan;
import io.weft.data.schema.Rows;
import io.weft.data.schema.ValueType;
import io.weft.engine.model.Prediction;
import io.weft.engine.model.Predictor;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.StagedWrites;
import io.weft.engine.worker.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out the one assignment of {@code predict}: it scores each lane that it is given, and
 * writes a file for it. It scores as many lanes at once as it has predictors. For the worker's
 * thread.
 */
public final class PredictionHandler implements Worker.Handler {
  private static final Logger LOG = LoggerFactory.getLogger(PredictionHandler.class);

  /** Streams one lane's rows, in the order of the input. */
  public interface Source {
    Scan.Result scan(int lane, Scan.Sink sink) throws IOException;
  }

  private final Source source;
  private final PredictionColumns columns;
  private final Supplier<List<Predictor>> predictors;
  private final Supplier<TaskThreads> threads;
  private final Disk disk;
  private final ProgressMonitor monitor;

  public PredictionHandler(
      Source source,
      PredictionColumns columns,
      Supplier<List<Predictor>> predictors,
      Disk disk,
      ProgressMonitor monitor) {
    this.source = source;
    this.columns = columns;
    this.predictors = predictors;
    threads = Suppliers.memoize(() -> new TaskThreads(predictors.get().size()));
    this.disk = disk;
    this.monitor = monitor;
  }

  @Override
  public Activity start(Message.Orders orders, Consumer<PassResult> onDone) {
    if (orders.assignment() instanceof Assignment.Predict predict) {
      run(predict, orders.term()).ifPresent(onDone);
    }
    return Activity.NONE;
  }

  /** Empty if the folder is gone with its master. */
  Optional<PassResult> run(Assignment.Predict assignment, long term) {
    LOG.info("Scoring lanes {} into {}.", assignment.lanes(), assignment.folder());
    return StagedWrites.attempt(disk, assignment.folder(), () -> predict(assignment, term));
  }

  private PassResult predict(Assignment.Predict assignment, long term) throws IOException {
    List<Predictor> each = predictors.get();
    try {
      return new PassResult.Predicted(
          threads
              .get()
              .map(
                  assignment.lanes(),
                  (thread, lane) -> {
                    try {
                      return score(each.get(thread), lane, assignment.folder(), term);
                    } catch (IOException e) {
                      throw new UncheckedIOException(e);
                    }
                  }));
    } catch (UncheckedIOException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }

  private LaneOutput score(Predictor predictor, int lane, String folder, long term)
      throws IOException {
    // The term makes the file's name unique, since a worker that was given up may still be writing
    // the same lane.
    String name = "lane-%s-%s".formatted(lane, term);
    AtomicReference<LaneOutput> written = new AtomicReference<>();
    disk.write(
        folder,
        name,
        out -> {
          PredictionWriter writer = columns.open(out);
          Scan.Result read =
              source.scan(lane, (rows, ids, bad) -> write(predictor, rows, ids, bad, writer));
          written.set(
              new LaneOutput(
                  lane,
                  name,
                  read.rows(),
                  read.badRows(),
                  read.firstBadRow(),
                  read.skippedLines(),
                  writer.finish()));
        });
    return Objects.requireNonNull(written.get());
  }

  private void write(
      Predictor predictor,
      Rows rows,
      List<List<@Nullable Object>> ids,
      BitSet bad,
      PredictionWriter writer)
      throws IOException {
    long began = monitor.nowNanos();
    List<Prediction> predictions = predictor.predict(rows);
    List<@Nullable Object> cells = new ArrayList<>();
    for (int row = 0; row < rows.size(); row++) {
      cells.clear();
      cells.addAll(ids.get(row));
      if (!bad.get(row)) {
        addScores(predictions.get(row), cells);
      }
      // A bad row keeps its place and its ids, and has no scores.
      while (cells.size() < columns.names().size()) {
        cells.add(null);
      }
      writer.add(cells);
    }
    monitor.countRows(rows.size(), monitor.nowNanos() - began);
    monitor.markProgress();
  }

  private void addScores(Prediction prediction, List<@Nullable Object> cells) {
    if (prediction.label() != null) {
      cells.add(prediction.label());
    }
    for (Double value : prediction.values()) {
      if (!Float.isFinite(value.floatValue())) {
        throw new FatalException(
            "The model gave a row the score %s. Check the input for extreme values."
                .formatted(value));
      }
      boolean isWhole = columns.types().get(cells.size()).kind() == ValueType.Kind.INTEGER;
      cells.add(isWhole ? (Object) value.longValue() : value);
    }
  }
}
