package io.weft.engine.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import io.weft.core.FatalException;
import io.weft.core.control.Assignment;
import io.weft.core.control.LaneOutput;
import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.task.Disk;
import io.weft.core.task.ProgressMonitor;
import io.weft.data.plan.Scan;
import io.weft.data.schema.Rows;
import io.weft.engine.model.Prediction;
import io.weft.engine.model.Predictor;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringEscapeUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out the one assignment of {@code predict}: it scores each lane that it is given, and
 * writes a file of CSV for it. For the worker's thread.
 */
// Commons Text, which replaces Lang's StringEscapeUtils, is not in Hadoop 3.1.
@SuppressWarnings("deprecation")
public final class PredictionHandler implements Worker.Handler {
  private static final Logger LOG = LoggerFactory.getLogger(PredictionHandler.class);

  /** Streams one lane's rows, in the order of the input. */
  public interface Source {
    Scan.Result scan(int lane, Scan.Sink sink) throws IOException;
  }

  private final Source source;
  private final List<String> idNames;
  private final Supplier<Predictor> predictor;
  private final Disk disk;
  private final ProgressMonitor monitor;

  public PredictionHandler(
      Source source,
      List<String> idNames,
      Supplier<Predictor> predictor,
      Disk disk,
      ProgressMonitor monitor) {
    this.source = source;
    this.idNames = idNames;
    this.predictor = predictor;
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
    List<LaneOutput> outputs = new ArrayList<>();
    for (int lane : assignment.lanes()) {
      // The term makes the file's name unique, since a worker that was given up may still be
      // writing the same lane.
      String name = "lane-%s-%s".formatted(lane, term);
      disk.write(
          assignment.folder(),
          name,
          out -> {
            Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
            String label = predictor.get().card().target().hasClasses() ? "prediction" : null;
            writeLine(text, idNames, label, predictor.get().valueNames());
            Scan.Result result =
                source.scan(lane, (rows, ids, bad) -> writeRows(text, rows, ids, bad));
            text.flush();

            outputs.add(
                new LaneOutput(
                    lane,
                    name,
                    result.rows(),
                    result.badRows(),
                    result.firstBadRow(),
                    result.skippedLines()));
          });
    }
    return new PassResult.Predicted(outputs);
  }

  private void writeRows(Writer out, Rows rows, List<List<String>> ids, BitSet bad)
      throws IOException {
    long began = monitor.nowNanos();
    List<Prediction> predictions = predictor.get().predict(rows);
    for (int row = 0; row < rows.size(); row++) {
      Prediction prediction = predictions.get(row);
      // A bad row keeps its line and its ids, with the other cells empty.
      boolean skipped = bad.get(row);
      String label = skipped && prediction.label() != null ? "" : prediction.label();
      List<String> values =
          Lists.transform(prediction.values(), value -> skipped ? "" : format(value));
      writeLine(out, ids.get(row), label, values);
    }
    monitor.countRows(rows.size(), monitor.nowNanos() - began);
    monitor.markProgress();
  }

  private static void writeLine(
      Writer out, List<String> ids, @Nullable String label, List<String> values)
      throws IOException {
    String line =
        Stream.of(ids.stream(), Stream.ofNullable(label), values.stream())
            .flatMap(cells -> cells)
            .map(StringEscapeUtils::escapeCsv)
            .collect(Collectors.joining(","));
    // A lone empty cell is quoted, because CSV readers skip a blank line.
    out.write(line.isEmpty() ? "\"\"\n" : line + "\n");
  }

  /**
   * Prints a value with a float's precision, since models compute in floats. A whole number, such
   * as a cluster's, gets no fraction.
   */
  private static String format(double value) {
    if (!Float.isFinite((float) value)) {
      throw new FatalException(
          "The model gave a row the score %s. Check the input for extreme values."
              .formatted(value));
    }
    return value == (int) value ? Integer.toString((int) value) : Float.toString((float) value);
  }
}
