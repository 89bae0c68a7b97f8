package io.weft.engine.model;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Floats;
import com.google.common.primitives.Longs;
import io.weft.api.Table;
import io.weft.api.Values;
import io.weft.engine.input.LaneBatch;
import io.weft.models.Model;
import io.weft.ps.keys.KeyBuckets;
import io.weft.ps.keys.KeyIndex;
import io.weft.ps.keys.Partitions;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.RowArrays;
import java.io.IOException;
import java.io.InputStream;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A saved model's weights, mapped into memory, so that its sparse tables take no heap. Any thread
 * may use it.
 */
public final class SavedWeights {
  private static final int SLOTS_AT_ONCE = 128;

  /** One sparse table's rows in one file. */
  private record Part(SortedKeys keys, Tensor.Mapped values) {}

  private final List<Table> tables;

  /** By table, its parts in order. A dense table has none. */
  private final List<List<Part>> sparse;

  private final Parameters dense;

  /** The model must declare the tables that were saved. */
  public SavedWeights(SavedModel saved, Model model) throws IOException {
    saved.card().checkTables(model);
    tables = model.tables();
    sparse = Stream.<List<Part>>generate(ArrayList::new).limit(tables.size()).toList();
    dense = new Parameters(tables, Partitions.ALL);
    dense.zero();
    for (String name : tables.isEmpty() ? List.<String>of() : saved.card().weightsFiles()) {
      map(saved.folder().resolve(name), saved.card().weightsFiles().size());
    }
  }

  /** Has only the dense tables. */
  public Values denseTables() {
    return dense;
  }

  public WeightSource forOneThread() {
    return new Lookup();
  }

  private void map(Path file, int files) throws IOException {
    Map<String, Tensor> tensors;
    try (InputStream in = Files.newInputStream(file)) {
      tensors = Tensor.allIn(in);
    }
    for (int t = 0; t < tables.size(); t++) {
      Table table = tables.get(t);
      Tensor tensor = tensors.get(table.name());
      if (tensor != null && table.isSparse()) {
        sparse
            .get(t)
            .add(
                new Part(
                    new SortedKeys(file, requireNonNull(tensors.get(Tensor.keysOf(table))), files),
                    tensor.map(file)));
      } else if (tensor != null) {
        Tensor.Mapped values = tensor.map(file);
        for (int j = 0; j < table.width(); j++) {
          dense.values(t)[j] = values.getFloat(j);
        }
      }
    }
  }

  private final class Lookup implements WeightSource {
    private final Parameters weights =
        new Parameters(tables, Partitions.ALL).useDenseTablesOf(dense);
    private final KeyBuckets byPart =
        new KeyBuckets(sparse.stream().mapToInt(List::size).max().orElse(0));
    private final KeyIndex partKeys = new KeyIndex();
    private long[] rows = {};
    private long[] scratch = {};
    private float[] partValues = {};

    @Override
    public Values of(LaneBatch batch) {
      weights.useKeys(batch.keys()).fit();
      for (int t = 0; t < tables.size(); t++) {
        KeyIndex keys = weights.keysOf(t);
        rows = Longs.ensureCapacity(rows, keys.size(), keys.size() / 4);
        scratch = Longs.ensureCapacity(scratch, keys.size(), keys.size() / 4);
        if (sparse.get(t).size() == 1) {
          read(sparse.get(t).get(0), keys, tables.get(t).width(), weights.values(t));
        } else if (!sparse.get(t).isEmpty()) {
          readParts(sparse.get(t), keys, tables.get(t).width(), weights.values(t));
        }
      }
      return weights;
    }

    /** The parts hold the keys as so many servers do. */
    private void readParts(List<Part> parts, KeyIndex keys, int width, float[] into) {
      byPart.sort(keys.view());
      for (int part = 0; part < parts.size(); part++) {
        int first = byPart.start(part);
        int count = byPart.start(part + 1) - first;
        for (int i = 0; i < count; i++) {
          scratch[i] = keys.key(byPart.order()[first + i]);
        }
        partKeys.set(LongBuffer.wrap(scratch), count);
        partValues = Floats.ensureCapacity(partValues, count * width, count * width / 4);
        read(parts.get(part), partKeys, width, partValues);
        RowArrays.scatter(partValues, into, byPart.order(), first, count, width);
      }
    }

    private void read(Part part, KeyIndex keys, int width, float[] into) {
      part.keys().find(keys, rows, scratch);
      for (int from = 0; from < keys.size(); from += SLOTS_AT_ONCE) {
        int to = Math.min(keys.size(), from + SLOTS_AT_ONCE);
        // Column by column, so that the waits for the rows' memory overlap.
        for (int j = 0; j < width; j++) {
          for (int slot = from; slot < to; slot++) {
            into[slot * width + j] =
                rows[slot] == SortedKeys.ABSENT
                    ? 0
                    : part.values().getFloat(rows[slot] * width + j);
          }
        }
      }
    }
  }
}
