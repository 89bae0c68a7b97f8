package io.weft.engine.model;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.weft.api.Table;
import io.weft.api.Values;
import io.weft.engine.input.LaneBatch;
import io.weft.models.Model;
import io.weft.ps.keys.KeyIndex;
import io.weft.ps.keys.Partitions;
import io.weft.ps.table.Parameters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Looks a batch's weights up in a saved model. For one thread. */
final class SavedWeights {
  private static final int SLOTS_AT_ONCE = 128;

  private record Sparse(int table, int width, SortedKeys keys, Tensor.Mapped values) {}

  private final List<Sparse> sparse;
  private final Parameters weights;
  private long[] rows = {};
  private long[] scratch = {};

  SavedWeights(SavedModel saved, Model model) throws IOException {
    saved.card().checkTables(model);
    sparse = new ArrayList<>();
    weights = new Parameters(model.tables(), Partitions.ALL);
    weights.zero();
    Map<String, Tensor> tensors =
        model.tables().isEmpty() ? Map.of() : Tensor.allIn(saved.weightsFile());
    for (int t = 0; t < model.tables().size(); t++) {
      Table table = model.tables().get(t);
      Tensor.Mapped values = requireNonNull(tensors.get(table.name())).map();
      if (table.isSparse()) {
        sparse.add(
            new Sparse(
                t,
                table.width(),
                new SortedKeys(requireNonNull(tensors.get(table.name() + ".keys"))),
                values));
      } else {
        for (int j = 0; j < table.width(); j++) {
          weights.values(t)[j] = values.getFloat(j);
        }
      }
    }
  }

  /** The same weights for another thread. They share their memory. */
  SavedWeights(SavedWeights first, Model model) {
    sparse = first.sparse;
    weights = new Parameters(model.tables(), Partitions.ALL).useDenseTablesOf(first.weights);
  }

  /**
   * The weights for a batch's keys, with zeros for a key that training never met. The result is
   * valid until the next call.
   */
  Values of(LaneBatch batch) {
    weights.useKeys(batch.keys()).fit();
    for (Sparse table : sparse) {
      KeyIndex keys = weights.keysOf(table.table());
      rows = Longs.ensureCapacity(rows, keys.size(), keys.size() / 4);
      scratch = Longs.ensureCapacity(scratch, keys.size(), keys.size() / 4);
      table.keys().find(keys, rows, scratch);
      float[] into = weights.values(table.table());
      int width = table.width();
      for (int from = 0; from < keys.size(); from += SLOTS_AT_ONCE) {
        int to = Math.min(keys.size(), from + SLOTS_AT_ONCE);
        // Column by column, so that the waits for the rows' memory overlap.
        for (int j = 0; j < width; j++) {
          for (int slot = from; slot < to; slot++) {
            into[slot * width + j] =
                rows[slot] == SortedKeys.ABSENT
                    ? 0
                    : table.values().getFloat(rows[slot] * width + j);
          }
        }
      }
    }
    return weights;
  }
}
