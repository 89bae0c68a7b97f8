package io.weft.engine.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.Closer;
import io.weft.api.Table;
import io.weft.core.FatalException;
import io.weft.core.HumanReadable;
import io.weft.core.Json;
import io.weft.core.storage.Content;
import io.weft.core.storage.StoredFile;
import io.weft.core.task.Disk;
import io.weft.engine.input.SparseScaling;
import io.weft.ps.keys.Partitions;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.SnapshotReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a model folder. Each method returns the SHA-256 of the weights' file.
 *
 * @param memoryBytes the heap that sorting may use
 * @param scratch a local folder for the rows that do not fit in that heap
 */
public record ModelExport(
    ModelCard card,
    List<Table> tables,
    Disk disk,
    long memoryBytes,
    Path scratch,
    Runnable onProgress) {
  private static final Logger LOG = LoggerFactory.getLogger(ModelExport.class);

  /**
   * Writes the model from the parameter servers' checkpoint. The result does not depend on the
   * number of servers.
   */
  public String fromServers(String checkpoint, String folder) throws IOException {
    Parameters dense = new Parameters(tables, Partitions.ALL);
    dense.fit();
    try (Closer closer = Closer.create()) {
      // One for each table; that of a dense table stays empty.
      List<SortedRows> sparse = new ArrayList<>();
      long share = memoryBytes / Math.max(1, tables.stream().filter(Table::isSparse).count());
      for (Table table : tables) {
        sparse.add(closer.register(new SortedRows(table.width(), share, scratch)));
      }
      SnapshotReader.Visitor visitor =
          chunk -> {
            Table table = tables.get(chunk.table());
            if (table.isSparse()) {
              sparse.get(chunk.table()).addAll(chunk);
            } else {
              float[] weights = dense.values(chunk.table());
              chunk.floats().get(0, weights, chunk.denseOffset(table.width()), chunk.count());
            }
            onProgress.run();
          };
      disk.read(checkpoint, name -> true, in -> SnapshotReader.read(in, tables, visitor));
      return write(folder, out -> writeWeights(out, dense, sparse));
    }
  }

  /** Writes a model whose tables are all dense. */
  public String fromDense(Parameters weights, String folder) throws IOException {
    return write(folder, out -> writeWeights(out, weights, List.of()));
  }

  /** Writes the given content as the weights' file, and then the model's card. */
  public String write(String folder, Content weights) throws IOException {
    StringBuilder sha256 = new StringBuilder();
    StoredFile written =
        disk.write(
            folder,
            card.weightsFile(),
            out -> {
              HashingOutputStream hashed = new HashingOutputStream(Hashing.sha256(), out);
              weights.writeTo(hashed);
              sha256.append(hashed.hash());
            });
    String json = Json.pretty(card.withSha256(sha256.toString())) + "\n";
    disk.write(folder, ModelCard.FILE, out -> out.write(json.getBytes(UTF_8)));
    LOG.info(
        "Wrote the model to {}. Its {} has {}, and the SHA-256 {}.",
        folder,
        written.name(),
        HumanReadable.size(written.length()),
        sha256);
    return sha256.toString();
  }

  private void writeWeights(OutputStream out, Parameters dense, List<SortedRows> sparse)
      throws IOException {
    Safetensors file = new Safetensors(out, onProgress);
    SparseScaling scaling = SparseScaling.ofSavedWeights(card.schema(), card.encoding());
    for (int t = 0; t < tables.size(); t++) {
      if (tables.get(t).isSparse()) {
        SortedRows rows = sparse.get(t);
        file.declareLongs(
            tables.get(t).name() + ".keys",
            List.of(rows.size()),
            () -> rows.forEach((key, row) -> file.putLong(key)));
      }
    }
    for (int t = 0; t < tables.size(); t++) {
      Table table = tables.get(t);
      if (table.isSparse()) {
        SortedRows rows = sparse.get(t);
        List<Long> shape = List.of(rows.size(), (long) table.width());
        file.declareFloats(
            table.name(),
            shape,
            () -> rows.forEach((key, row) -> put(file, table, key, row, scaling)));
      } else {
        float[] weights = dense.values(t);
        List<Long> shape = table.shape().stream().map(Long::valueOf).toList();
        file.declareFloats(table.name(), shape, () -> put(file, table, 0, weights, scaling));
      }
    }
    file.write();
  }

  private static void put(
      Safetensors file, Table table, long key, float[] weights, SparseScaling scaling)
      throws IOException {
    scaling.toSaved(table, key, weights);
    for (float weight : weights) {
      if (!Float.isFinite(weight)) {
        throw new FatalException(
            "Training diverged: table %s holds the weight %s. Lower --learning-rate, or scale the features down."
                .formatted(table.name(), weight));
      }
      file.putFloat(weight);
    }
  }
}
