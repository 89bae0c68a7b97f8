package io.weft.engine.model;

import static java.util.Objects.requireNonNull;

import io.weft.api.Table;
import io.weft.api.Values;
import io.weft.models.Model;
import io.weft.ps.table.KeyIndex;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.Partitions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Looks a batch's weights up in a saved model. For one thread. */
final class SavedWeights {
  private record Sparse(
      int table, int width, long rows, Tensor.Mapped keys, Tensor.Mapped values) {}

  private final List<Sparse> sparse = new ArrayList<>();
  private final Parameters weights;

  SavedWeights(SavedModel saved, Model model) throws IOException {
    saved.card().checkTables(model);
    weights = new Parameters(model.tables(), Partitions.ALL);
    weights.zero();
    Map<String, Tensor> tensors =
        model.tables().isEmpty() ? Map.of() : Tensor.allIn(saved.weightsFile());
    for (int t = 0; t < model.tables().size(); t++) {
      Table table = model.tables().get(t);
      Tensor.Mapped values = requireNonNull(tensors.get(table.name())).map();
      if (table.isSparse()) {
        Tensor keys = requireNonNull(tensors.get(table.name() + ".keys"));
        sparse.add(new Sparse(t, table.width(), keys.length() / Long.BYTES, keys.map(), values));
      } else {
        for (int j = 0; j < table.width(); j++) {
          weights.values(t)[j] = values.getFloat(j);
        }
      }
    }
  }

  /** A feature that training never met has zeros. The result is valid until the next call. */
  Values of(KeyIndex keys) {
    weights.keys().set(keys);
    weights.fit();
    for (Sparse table : sparse) {
      float[] into = weights.values(table.table());
      for (int slot = 0; slot < keys.size(); slot++) {
        long row = find(table, keys.key(slot));
        for (int j = 0; j < table.width(); j++) {
          into[slot * table.width() + j] =
              row < 0 ? 0 : table.values().getFloat(row * table.width() + j);
        }
      }
    }
    return weights;
  }

  private static long find(Sparse table, long key) {
    long low = 0;
    long high = table.rows();
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (table.keys().getLong(middle) < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < table.rows() && table.keys().getLong(low) == key ? low : -1;
  }
}
