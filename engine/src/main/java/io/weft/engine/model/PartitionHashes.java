package io.weft.engine.model;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.weft.core.storage.ModelFile;
import io.weft.core.storage.ModelPart;
import io.weft.ps.keys.Partitions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The SHA-256 of each of a server's partitions: that of its rows, table by table and in order of
 * key, each as its key and then its weights. For one thread.
 */
final class PartitionHashes {
  private final int first;
  private final Hasher[] hashers;
  private ByteBuffer row = ByteBuffer.allocate(0);

  PartitionHashes(Partitions partitions) {
    first = partitions.first();
    hashers =
        Stream.generate(Hashing.sha256()::newHasher)
            .limit(partitions.end() - first)
            .toArray(Hasher[]::new);
  }

  /**
   * The hash of a model in parts: that of all its partitions' hashes, and last of its dense tables'
   * file's.
   */
  static String ofModel(List<ModelPart> parts, ModelFile dense) {
    Hasher all = Hashing.sha256().newHasher();
    Stream.concat(
            parts.stream().flatMap(part -> part.partitionHashes().stream()),
            Stream.of(dense.sha256()))
        .forEach(hash -> all.putBytes(HashCode.fromString(hash).asBytes()));
    return all.hash().toString();
  }

  void add(long[] keys, float[] weights, int count, int width) {
    if (row.capacity() != Long.BYTES + width * Float.BYTES) {
      row = ByteBuffer.allocate(Long.BYTES + width * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    }
    for (int i = 0; i < count; i++) {
      row.clear().putLong(keys[i]);
      for (int at = i * width; at < (i + 1) * width; at++) {
        row.putFloat(weights[at]);
      }
      hashers[Partitions.of(keys[i]) - first].putBytes(row.array());
    }
  }

  List<String> finish() {
    return Arrays.stream(hashers).map(hasher -> hasher.hash().toString()).toList();
  }
}
