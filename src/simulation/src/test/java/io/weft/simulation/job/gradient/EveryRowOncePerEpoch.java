package io.weft.simulation.job.gradient;

import io.weft.core.Json;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** In the published model each row's count is the number of epochs. */
public final class EveryRowOncePerEpoch implements Invariant {
  private final GradientJob job;
  private final SimulatedCluster cluster;

  EveryRowOncePerEpoch(GradientJob job, SimulatedCluster cluster) {
    this.job = job;
    this.cluster = cluster;
  }

  @Override
  public void onEnd(Summary summary) {
    if (summary.state() != JobState.SUCCEEDED) {
      return;
    }
    Map<Long, Float> expected = new TreeMap<>();
    job.dataset().ids().forEach(id -> expected.put(id, (float) job.epochs()));
    require(cluster.hdfs.model() != null, "the job succeeded without a model");
    Map<Long, Float> counts = countsIn(cluster.hdfs.model().get("weights.safetensors"));
    require(counts.equals(expected), "the model counts %s, not %s", counts, expected);
  }

  private static Map<Long, Float> countsIn(byte[] safetensors) {
    ByteBuffer file = ByteBuffer.wrap(safetensors).order(ByteOrder.LITTLE_ENDIAN);
    int headerBytes = (int) file.getLong();
    Map<?, ?> header =
        Json.read(
            new String(safetensors, Long.BYTES, headerBytes, StandardCharsets.UTF_8), Map.class);
    file.position(Long.BYTES + headerBytes);
    ByteBuffer keys = tensor(file, header.get("counts.keys"));
    ByteBuffer values = tensor(file, header.get("counts"));
    Map<Long, Float> counts = new TreeMap<>();
    while (keys.hasRemaining()) {
      counts.put(keys.getLong(), values.getFloat());
    }
    counts.values().removeIf(count -> count == 0);
    return counts;
  }

  private static ByteBuffer tensor(ByteBuffer data, Object entry) {
    List<?> offsets = (List<?>) ((Map<?, ?>) entry).get("data_offsets");
    int from = ((Number) offsets.get(0)).intValue();
    int to = ((Number) offsets.get(1)).intValue();
    return data.slice(data.position() + from, to - from).order(ByteOrder.LITTLE_ENDIAN);
  }
}
