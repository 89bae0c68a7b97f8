package io.weft.engine.model;

import io.weft.api.Table;
import io.weft.core.FatalException;
import io.weft.ps.table.SnapshotReader.Chunk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** One table's weights on their way from a checkpoint's chunks to tensors. */
sealed interface ExportedTable extends Closeable {
  static ExportedTable of(Table table, long memoryBytes, Path scratch) {
    return table.isSparse()
        ? new Sparse(table, new SortedRows(table.width(), memoryBytes, scratch))
        : new Dense(table, new float[table.width()]);
  }

  void add(Chunk chunk) throws IOException;

  default void declareKeys(Safetensors file) {}

  void declareWeights(Safetensors file);

  @Override
  default void close() throws IOException {}

  private static void put(Safetensors file, Table table, float[] weights) throws IOException {
    for (float weight : weights) {
      if (!Float.isFinite(weight)) {
        throw new FatalException(
            "Table %s holds the weight %s. Lower --learning-rate, or scale the features down."
                .formatted(table.name(), weight));
      }
      file.putFloat(weight);
    }
  }

  record Sparse(Table table, SortedRows rows) implements ExportedTable {
    @Override
    public void add(Chunk chunk) throws IOException {
      for (int i = 0; i < chunk.count(); i++) {
        rows.add(chunk.keys().get(i), chunk.floats(), i * chunk.stride());
      }
    }

    @Override
    public void declareKeys(Safetensors file) {
      file.declareLongs(
          table.name() + ".keys",
          List.of(rows.size()),
          out -> rows.forEach((key, row) -> out.putLong(key)));
    }

    @Override
    public void declareWeights(Safetensors file) {
      file.declareFloats(
          table.name(),
          List.of(rows.size(), (long) table.width()),
          out -> rows.forEach((key, row) -> put(out, table, row)));
    }

    @Override
    public void close() throws IOException {
      rows.close();
    }
  }

  record Dense(Table table, float[] weights) implements ExportedTable {
    @Override
    public void add(Chunk chunk) {
      chunk.floats().get(0, weights, chunk.denseOffset(table.width()), chunk.count());
    }

    @Override
    public void declareWeights(Safetensors file) {
      file.declareFloats(
          table.name(),
          table.shape().stream().map(Long::valueOf).toList(),
          out -> put(out, table, weights));
    }
  }
}
