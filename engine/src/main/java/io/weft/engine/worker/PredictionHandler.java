package io.weft.engine.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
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
import io.weft.engine.model.Prediction;
import io.weft.engine.model.Predictor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringEscapeUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out the one assignment of {@code predict}: it scores each lane that it is given, and
 * writes a file of CSV for it. It scores as many lanes at once as it has predictors. For the
 * worker's thread.
 */
// Commons Text, which replaces Lang's StringEscapeUtils, is not in Hadoop 3.1.
@SuppressWarnings("deprecation")
public final class PredictionHandler implements Worker.Handler {
  private static final Logger LOG = LoggerFactory.getLogger(PredictionHandler.class);
  private static final CharMatcher NEEDS_QUOTES = CharMatcher.anyOf(",\"\r\n").precomputed();

  /** Streams one lane's rows, in the order of the input. */
  public interface Source {
    Scan.Result scan(int lane, Scan.Sink sink) throws IOException;
  }

  private final Source source;
  private final List<String> idNames;
  private final Supplier<List<Predictor>> predictors;
  private final Supplier<TaskThreads> threads;
  private final Disk disk;
  private final ProgressMonitor monitor;

  public PredictionHandler(
      Source source,
      List<String> idNames,
      Supplier<List<Predictor>> predictors,
      Disk disk,
      ProgressMonitor monitor) {
    this.source = source;
    this.idNames = idNames;
    this.predictors = predictors;
    threads = Suppliers.memoize(() -> new TaskThreads(predictors.get().size()));
    this.disk = disk;
    this.monitor = monitor;
  }

  @Override
  public Activity start(Message.Orders orders, Consumer<PassResult> onDone) throws IOException {
    if (orders.assignment() instanceof Assignment.Predict predict) {
      LOG.info("Scoring lanes {} into {}.", predict.lanes(), predict.folder());
      onDone.accept(predict(predict, orders.term()));
    }
    return Activity.NONE;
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
    AtomicReference<Scan.Result> scanned = new AtomicReference<>();
    disk.write(
        folder,
        name,
        out -> {
          StringBuilder text = new StringBuilder();
          List<String> names = new ArrayList<>(idNames);
          if (predictor.card().target().hasClasses()) {
            names.add("prediction");
          }
          names.addAll(predictor.valueNames());
          names.forEach(cell -> appendCell(text, cell));
          endLine(text, 0);
          out.write(text.toString().getBytes(UTF_8));
          scanned.set(
              source.scan(
                  lane,
                  (rows, ids, bad) -> out.write(lines(predictor, rows, ids, bad).getBytes(UTF_8))));
        });
    Scan.Result result = Objects.requireNonNull(scanned.get());
    return new LaneOutput(
        lane, name, result.rows(), result.badRows(), result.firstBadRow(), result.skippedLines());
  }

  private String lines(Predictor predictor, Rows rows, List<List<String>> ids, BitSet bad) {
    long began = monitor.nowNanos();
    List<Prediction> predictions = predictor.predict(rows);
    StringBuilder text = new StringBuilder();
    for (int row = 0; row < rows.size(); row++) {
      Prediction prediction = predictions.get(row);
      int start = text.length();
      for (String id : ids.get(row)) {
        appendCell(text, id);
      }
      // A bad row keeps its line and its ids, with the other cells empty.
      if (prediction.label() != null) {
        appendCell(text, bad.get(row) ? "" : prediction.label());
      }
      for (double value : prediction.values()) {
        if (!bad.get(row)) {
          appendNumber(text, value);
        }
        text.append(',');
      }
      endLine(text, start);
    }
    monitor.countRows(rows.size(), monitor.nowNanos() - began);
    monitor.markProgress();
    return text.toString();
  }

  private static void appendCell(StringBuilder text, String cell) {
    text.append(NEEDS_QUOTES.matchesAnyOf(cell) ? StringEscapeUtils.escapeCsv(cell) : cell)
        .append(',');
  }

  /** Puts a newline in place of the last cell's comma. */
  private static void endLine(StringBuilder text, int start) {
    text.setLength(text.length() - 1);
    // A lone empty cell is quoted, because CSV readers skip a blank line.
    text.append(text.length() == start ? "\"\"\n" : "\n");
  }

  /**
   * Prints a value with a float's precision, since models compute in floats. A whole number, such
   * as a cluster's, gets no fraction.
   */
  private static void appendNumber(StringBuilder text, double value) {
    if (!Float.isFinite((float) value)) {
      throw new FatalException(
          "The model gave a row the score %s. Check the input for extreme values."
              .formatted(value));
    }
    if (value == (int) value) {
      text.append((int) value);
    } else {
      text.append((float) value);
    }
  }
}
