package io.weft.engine.model;

import static java.util.Objects.requireNonNull;

import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import io.weft.api.Table;
import io.weft.core.FatalException;
import io.weft.core.storage.ContentReader;
import io.weft.core.storage.ModelFile;
import io.weft.core.task.ProgressCallback;
import io.weft.engine.input.SparseScaling;
import io.weft.ps.keys.Partitions;
import io.weft.ps.table.Shard;
import io.weft.ps.table.ShardState;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;

/**
 * Fills one server's shard from a saved model, as a stream. It reads only the files that have some
 * of the shard's partitions, so the model may have been saved by any number of servers.
 *
 * @param tables the model's own, as this job declares them. A dense one may have grown at its end
 */
public record ShardImport(
    ModelSource source,
    ModelCard card,
    List<Table> tables,
    Shard shard,
    ProgressCallback onProgress) {
  /** Takes the weights as they are saved, to score with. */
  public void readAsSaved() throws IOException {
    readWeights(SparseScaling.none(), List.of());
  }

  /**
   * Takes the weights as the servers had them, and the state, to train on in updates of so many
   * rows.
   */
  public void readToTrain(double rowsPerUpdate) throws IOException {
    readWeights(SparseScaling.ofSavedWeights(card.schema(), card.encoding()), card.centreShift());
    if (source.hasState(card)) {
      double batchRatio = requireNonNull(card.origin()).rowsPerUpdate() / rowsPerUpdate;
      // A dense table that has grown is cut into partitions at other places.
      boolean hasGrown =
          tables.stream().anyMatch(table -> !card.tables().contains(ModelCard.TableCard.of(table)));
      for (ModelFile file : requireNonNull(card.state()).files()) {
        if (hasGrown || isNeeded(file)) {
          read(file, in -> new ShardState(shard).readFrom(in, batchRatio, onProgress));
        }
      }
    }
  }

  private void readWeights(SparseScaling scaling, List<Double> shift) throws IOException {
    for (ModelFile file : card.weights()) {
      if (isNeeded(file)) {
        read(file, in -> readTables(file, new CountingInputStream(in), scaling, shift));
      }
    }
  }

  private boolean isNeeded(ModelFile file) {
    return shard.partitions().overlaps(new Partitions(file.firstPartition(), file.endPartition()));
  }

  private void read(ModelFile file, ContentReader reader) throws IOException {
    try {
      HashedFiles.read(source.open(file, 0), file, source.onProgress(), reader);
    } catch (DamagedModelException e) {
      throw new FatalException(e);
    } catch (FileNotFoundException e) {
      throw new FatalException(
          "The saved model's %s is gone. Leave a model in place while a job uses it."
              .formatted(file.name()));
    }
  }

  /** The keys lie before all weights, so a second stream reads them again beside those. */
  private void readTables(
      ModelFile file, CountingInputStream in, SparseScaling scaling, List<Double> shift)
      throws IOException {
    Map<String, Tensor> tensors = Tensor.allIn(in);
    for (int t = 0; t < tables.size(); t++) {
      Table table = tables.get(t);
      Tensor weights = tensors.get(table.name());
      if (weights == null) {
        continue;
      }
      while (in.getCount() < weights.offset()) {
        ByteStreams.readFully(
            in, new byte[(int) Math.min(1 << 16, weights.offset() - in.getCount())]);
        onProgress.run();
      }
      if (table.isSparse()) {
        Tensor keys = requireNonNull(tensors.get(Tensor.keysOf(table)));
        try (InputStream keysIn = source.open(file, keys.offset())) {
          RowReader rows = new RowReader(keysIn, in, keys.length() / Long.BYTES, table.width());
          while (rows.next()) {
            scaling.toTrained(rows.keys, rows.weights, rows.count, table.width());
            shard.setRows(t, rows.keys, rows.weights, rows.count);
            onProgress.run();
          }
        }
      } else {
        float[] numbers = new float[(int) Math.min(table.width(), weights.length() / Float.BYTES)];
        ByteBuffer.wrap(in.readNBytes(numbers.length * Float.BYTES))
            .order(ByteOrder.LITTLE_ENDIAN)
            .asFloatBuffer()
            .get(numbers);
        for (int j = 0; ModelExport.followsSparse(tables, t) && j < shift.size(); j++) {
          numbers[j] = (float) (numbers[j] + shift.get(j));
        }
        shard.set(t, 0, numbers);
      }
    }
  }
}
