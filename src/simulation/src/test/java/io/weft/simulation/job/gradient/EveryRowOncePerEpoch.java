package io.weft.simulation.job.gradient;

import io.weft.core.Json;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** In the published model each row's count is the number of epochs, and the summary agrees. */
public final class EveryRowOncePerEpoch implements Invariant {
  private final SimulatedCluster cluster;

  public EveryRowOncePerEpoch(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void onEnd(Summary summary) {
    if (summary.state() != JobState.SUCCEEDED) {
      return;
    }
    GradientJob job = cluster.config.job;
    Map<Long, Float> expected = new TreeMap<>();
    long validationRows = 0;
    for (int lane = 0; lane < job.lanes(); lane++) {
      validationRows += job.rowCounts(lane).validationRows();
      for (int place = 0; place < job.laneRows().get(lane); place++) {
        expected.put(job.keyAt(lane, 0, place), (float) job.epochs());
      }
    }
    require(cluster.hdfs.model() != null, "the job succeeded without a model");
    Map<Long, Float> counts = countsIn(cluster.hdfs.model().get("weights.safetensors"));
    require(counts.equals(expected), "the model counts %s, not %s", counts, expected);
    require(
        summary.rowsPerEpoch().equals(Collections.nCopies(job.epochs(), job.rows())),
        "the summary counts %s",
        summary.rowsPerEpoch());
    long validated =
        summary.validation() == null ? 0 : summary.validation().get("rows").longValue();
    require(validated == validationRows, "%s of %s rows were validated", validated, validationRows);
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
