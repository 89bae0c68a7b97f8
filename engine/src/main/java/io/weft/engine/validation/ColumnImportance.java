package io.weft.engine.validation;

import com.google.common.primitives.Doubles;
import io.weft.api.Target;
import io.weft.core.control.Assignment;
import io.weft.core.features.Column;
import io.weft.core.training.LaneRowCounts;
import io.weft.data.schema.Rows;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.model.ModelCard;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.table.GroupKeys;
import io.weft.ps.table.Parameters;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Measures how much a model's scores depend on each column, by permutation: how far they move in a
 * sample of the training rows when each row gets another row's value in that column. It works alike
 * for every model. For the worker's thread.
 */
public final class ColumnImportance {

  private static final int LEAST_ROWS = 32;

  /**
   * The sample is scored once for each column, and is made smaller to keep to about so many
   * entries.
   */
  private static final double MOST_ENTRIES = 4e6;

  /** A wider table would take too long even with the least rows. */
  private static final int MOST_COLUMNS = 1024;

  private final WorkerContext context;
  private final List<Column> columns;
  private final LaneBatch sample;

  /** Reads the sample from the start of these lanes. It is empty for input without columns. */
  public ColumnImportance(WorkerContext context, List<LaneRowCounts> lanes) {
    this.context = context;
    ModelCard card = context.export().card();
    columns = card.schema().columns().size() <= MOST_COLUMNS ? card.schema().columns() : List.of();
    int wanted =
        columns.isEmpty()
            ? 0
            : (int)
                Doubles.constrainToRange(
                    MOST_ENTRIES / (columns.size() * Math.max(1, card.encoding().entriesPerRow())),
                    LEAST_ROWS,
                    Assignment.Export.SAMPLE_ROWS);
    sample = context.newBatch();
    Rows read = new Rows();
    for (int lane = 0; lane < lanes.size() && sample.rows() < wanted; lane++) {
      context
          .input()
          .readTraining(
              lanes.get(lane),
              0,
              0,
              Math.min(lanes.get(lane).trainingRows(), wanted - sample.rows()),
              read);
      for (int row = 0; row < read.size(); row++) {
        sample.content().addEntriesOf(read, row);
        sample.content().endRowLike(read, row, read.label(row));
      }
    }
    sample.index();
  }

  /** The keys whose weights {@link #measure} needs. */
  public GroupKeys keys() {
    return sample.keys();
  }

  /** Each column's share of all the movement, by name. Empty if nothing moves. */
  public Map<String, Double> measure(Parameters weights) {
    if (sample.rows() < 2) {
      return Map.of();
    }
    float[] before = scores(sample, weights);
    LaneBatch permuted = context.newBatch();
    Parameters own = context.newParameters().useDenseTablesOf(weights);
    double[] moved = new double[columns.size()];
    for (int column = 0; column < moved.length; column++) {
      permute(column, permuted);
      own.useKeys(permuted.keys()).fit();
      own.copySharedRows(weights);
      moved[column] = distance(before, scores(permuted, own));
      context.monitor().markProgress();
    }
    double all = Arrays.stream(moved).sum();
    Map<String, Double> shares = new LinkedHashMap<>();
    for (int column = 0; all > 0 && Double.isFinite(all) && column < moved.length; column++) {
      shares.put(columns.get(column).name(), Math.rint(moved[column] / all * 1e4) / 1e4);
    }
    return shares;
  }

  /** The rows are in a random order already, so each takes the column from the next. */
  private void permute(int column, LaneBatch into) {
    Rows rows = into.content();
    rows.clear();
    for (int row = 0; row < sample.rows(); row++) {
      copy(row, 0, column, rows);
      copy((row + 1) % sample.rows(), column, column + 1, rows);
      copy(row, column + 1, columns.size(), rows);
      rows.endRowLike(sample.content(), row, sample.label(row));
    }
    into.index();
  }

  private void copy(int row, int firstColumn, int endColumn, Rows into) {
    Rows from = sample.content();
    for (int entry = from.start(row); entry < from.end(row); entry++) {
      if (from.column(entry) >= firstColumn && from.column(entry) < endColumn) {
        into.addEntry(from.column(entry), from.key(entry), from.value(entry));
      }
    }
  }

  private float[] scores(LaneBatch batch, Parameters weights) {
    float[] scores = new float[batch.rows() * context.model().learner().scoresPerRow()];
    context.model().learner().predict(batch, weights, scores);
    return scores;
  }

  /**
   * For clusters it is the rows that change cluster. A projection's last score is left out, being
   * no coordinate.
   */
  private double distance(float[] before, float[] after) {
    Target target = context.model().learner().target();
    int width = before.length / sample.rows();
    double sum = 0;
    for (int row = 0; row < sample.rows(); row++) {
      for (int at = row * width; at < (row + 1) * width - (target.hasLabel() ? 0 : 1); at++) {
        double change = Math.abs((double) after[at] - before[at]);
        sum += sample.weight(row) * (target == Target.CLUSTER ? Math.signum(change) : change);
      }
    }
    return sum;
  }
}
