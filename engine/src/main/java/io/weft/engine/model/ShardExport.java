package io.weft.engine.model;

import io.weft.api.Table;
import io.weft.core.storage.ModelFile;
import io.weft.core.storage.ModelPart;
import io.weft.core.task.Disk;
import io.weft.core.task.ProgressCallback;
import io.weft.engine.input.SparseScaling;
import io.weft.ps.table.Shard;
import io.weft.ps.table.ShardState;
import io.weft.ps.table.SortedRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes one server's part of a model: its sparse tables' rows in order of key, and its state.
 * {@link ModelExport} then makes a model of the parts.
 *
 * @param tables the model's own
 */
public record ShardExport(
    List<Table> tables,
    Shard shard,
    SparseScaling scaling,
    Disk disk,
    ProgressCallback onProgress) {
  /** Writes part {@code index} of so many, counted from 0. */
  public ModelPart write(String folder, int index, int count) throws IOException {
    String number = "-%s-of-%s".formatted(index + 1, count);
    PartitionHashes hashes = new PartitionHashes(shard.partitions());
    Map<String, Long> keys = new TreeMap<>();
    try (SortedRows rows = new SortedRows(shard, onProgress)) {
      ModelFile weights =
          HashedFiles.write(
              disk,
              folder,
              "weights" + number + ".safetensors",
              shard.partitions(),
              out -> {
                Safetensors file = new Safetensors(out, () -> {});
                List<Safetensors.TableContent> contents = new ArrayList<>();
                for (int t = 0; t < tables.size(); t++) {
                  if (tables.get(t).isSparse()) {
                    keys.put(tables.get(t).name(), rows.size(t));
                    contents.add(contentOf(t, rows, file, hashes));
                  }
                }
                file.write(contents);
              });
      ShardState state = new ShardState(shard);
      ModelFile stateFile =
          HashedFiles.write(
              disk,
              folder,
              "state" + number,
              shard.partitions(),
              out -> state.writeTo(out, onProgress));
      return new ModelPart(
          weights, stateFile, keys, state.pendingKeys(), rows.expired(), hashes.finish());
    }
  }

  private Safetensors.TableContent contentOf(
      int place, SortedRows rows, Safetensors file, PartitionHashes hashes) throws IOException {
    Table table = tables.get(place);
    return new Safetensors.TableContent(
        table,
        rows.size(place),
        () -> rows.forEachKey(place, (keys, none, count) -> file.putLongs(keys, 0, count)),
        () ->
            rows.forEachRow(
                place,
                (keys, weights, count) -> {
                  scaling.toSaved(keys, weights, count, table.width());
                  file.putWeights(table, weights, 0, count * table.width());
                  hashes.add(keys, weights, count, table.width());
                }));
  }
}
