package io.weft.engine;

import static com.google.common.base.Preconditions.checkArgument;

import io.weft.data.schema.ColumnParser;
import io.weft.data.schema.Row;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.Prediction;
import io.weft.engine.model.Predictor;
import io.weft.engine.model.SavedModel;
import io.weft.models.Model;
import io.weft.models.common.Blas;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The work behind {@link Scorer}. A call borrows a {@link Workspace} with no lock, and makes one if
 * none is free. So there are only as many as there were calls at once, however many threads take
 * turns.
 */
public final class ModelScorer implements RowScorer {
  /** The slots lie this far apart, so that two threads do not write to one cache line. */
  private static final int SLOT_SPACING = 32;

  private static final int SLOTS = 4 * Runtime.getRuntime().availableProcessors();

  /** What one call needs for itself. */
  private record Workspace(Predictor predictor, ColumnParser parser, Rows rows, Row row) {}

  private final ScoringModel model;
  private final Schema schema;
  private final List<String> valueNames;
  private final int batchRows;

  /** The free workspaces. A thread looks in its own slot first. */
  private final AtomicReferenceArray<@Nullable Workspace> free =
      new AtomicReferenceArray<>((SLOTS + 1) * SLOT_SPACING);

  /** Those for which no slot was empty. */
  private final Queue<Workspace> spare = new ConcurrentLinkedQueue<>();

  private ModelScorer(ModelCard card, ScoringModel model) {
    this.model = model;
    schema = card.schema();
    // A single row needs no OpenBLAS, so a model that uses it still scores without it.
    batchRows = Model.needsBlas(card.model()) && !Blas.isOnClassPath() ? 1 : LaneBatch.SCAN_ROWS;
    Workspace first = newWorkspace();
    valueNames = first.predictor().valueNames();
    giveBack(first);
  }

  public static ModelScorer load(Path folder) throws IOException {
    SavedModel saved = SavedModel.open(folder, () -> {});
    return new ModelScorer(
        saved.card(), ScoringModel.of(saved, 1, 0, Thread.currentThread().getContextClassLoader()));
  }

  @Override
  public List<String> valueNames() {
    return valueNames;
  }

  @Override
  public List<Prediction> score(List<? extends Map<String, ?>> rows) {
    checkArgument(schema.isTable(), "The model was trained on LibSVM. Give indices and values.");
    Iterator<? extends Map<String, ?>> each = rows.iterator();
    return score(
        rows.size(), (workspace, row) -> workspace.parser().addRow(each.next(), workspace.rows()));
  }

  @Override
  public List<Prediction> score(long[][] indices, float[][] values) {
    checkArgument(
        !schema.isTable(), "The model was trained on a table. Give cells by column name.");
    checkArgument(
        indices.length == values.length,
        "There are %s rows of indices and %s of values.",
        indices.length,
        values.length);
    return score(indices.length, (workspace, row) -> addRow(indices[row], values[row], workspace));
  }

  private List<Prediction> score(int count, ObjIntConsumer<Workspace> addRow) {
    Workspace workspace = borrow();
    try {
      List<Prediction> predictions = new ArrayList<>(count);
      while (predictions.size() < count) {
        workspace.rows().clear();
        for (int row = predictions.size();
            row < Math.min(count, predictions.size() + batchRows);
            row++) {
          addRow.accept(workspace, row);
        }
        predictions.addAll(workspace.predictor().predict(workspace.rows()));
      }
      return predictions;
    } finally {
      giveBack(workspace);
    }
  }

  private static void addRow(long[] indices, float[] values, Workspace workspace) {
    checkArgument(
        indices.length == values.length,
        "There are %s indices and %s values.",
        indices.length,
        values.length);
    Row row = workspace.row();
    row.clear();
    for (int i = 0; i < indices.length; i++) {
      checkArgument(!Float.isInfinite(values[i]), "The value of index %s is infinite.", indices[i]);
      row.add(0, indices[i], values[i]);
    }
    row.sort();
    for (int i = 0; i < row.entries; i++) {
      checkArgument(
          row.keys[i] > (i == 0 ? -1 : row.keys[i - 1]),
          "Index %s is negative or repeated.",
          row.keys[i]);
      if (!Float.isNaN(row.values[i])) {
        workspace.rows().addEntry(row.keys[i], row.values[i]);
      }
    }
    workspace.rows().endRow(0, 1);
  }

  private Workspace newWorkspace() {
    return new Workspace(
        model.newPredictor(), new ColumnParser(schema, null), new Rows(), new Row());
  }

  private Workspace borrow() {
    for (int tried = 0; tried < SLOTS; tried++) {
      Workspace found = free.get(slot(tried)) == null ? null : free.getAndSet(slot(tried), null);
      if (found != null) {
        return found;
      }
    }
    Workspace found = spare.poll();
    return found == null ? newWorkspace() : found;
  }

  private void giveBack(Workspace workspace) {
    for (int tried = 0; tried < SLOTS; tried++) {
      if (free.compareAndSet(slot(tried), null, workspace)) {
        return;
      }
    }
    spare.add(workspace);
  }

  /** The first cache line is left to the array's length, which every thread reads. */
  // Its replacement is newer than Java 17.
  @SuppressWarnings("deprecation")
  private static int slot(int tried) {
    return (int) (1 + (Thread.currentThread().getId() + tried) % SLOTS) * SLOT_SPACING;
  }
}
