package io.weft.simulation.job.gradient;

import io.weft.api.Table;
import io.weft.core.training.Schedule;
import io.weft.ps.table.SnapshotReader;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.job.builtin.Dataset;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Every server's file in a committed checkpoint holds exactly the batches before its cursors. */
public final class CheckpointsAreConsistentCuts implements Invariant {
  private final Dataset dataset;
  private final Schedule schedule;

  CheckpointsAreConsistentCuts(GradientJob job, SimulatedCluster cluster) {
    dataset = job.dataset();
    schedule = job.schedule(cluster.config.settings());
  }

  @Override
  public void onCommit(StoredCheckpoint checkpoint) {
    Map<Long, Float> expected = new TreeMap<>();
    long keySum = 0;
    long rows = 0;
    for (int lane = 0; lane < dataset.lanes(); lane++) {
      long laneRows = dataset.laneRows().get(lane);
      for (long batch = 0; batch < checkpoint.position.cursors().get(lane); batch++) {
        for (long at = schedule.from(lane, batch, laneRows);
            at < schedule.to(lane, batch, laneRows);
            at++) {
          long key = dataset.idAt(lane, schedule.epochOf(batch), at);
          expected.merge(key, 1f, Float::sum);
          keySum += key;
          rows++;
        }
      }
    }
    Map<Long, Float> counts = new TreeMap<>();
    List<Float> keySums = new ArrayList<>();
    for (StoredCheckpoint link : checkpoint.chain()) {
      Map<Long, Float> own = new TreeMap<>();
      keySums.clear();
      link.files.values().forEach(file -> read(file, own, keySums));
      counts.putAll(own);
    }
    require(counts.equals(expected), "%s counts %s, not %s", checkpoint.path, counts, expected);
    require(
        keySums.equals(Collections.nCopies(CountingTrainer.KEY_SUM.width(), (float) keySum)),
        "the servers' sums in %s are %s, not %s",
        checkpoint.path,
        keySums,
        keySum);
    require(
        checkpoint.position.rowsPerEpoch().stream().mapToLong(Long::longValue).sum() == rows,
        "%s holds %s rows, but says %s",
        checkpoint.path,
        rows,
        checkpoint.position);
  }

  private static void read(byte[] file, Map<Long, Float> counts, List<Float> keySums) {
    try {
      SnapshotReader.read(
          new ByteArrayInputStream(file),
          () -> {},
          (place, header) ->
              chunk -> {
                Table table = CountingTrainer.TABLES.get(place);
                for (int i = 0; i < chunk.count(); i++) {
                  if (table == CountingTrainer.KEY_SUM) {
                    keySums.add(chunk.floats().get(i));
                  } else if (table == CountingTrainer.COUNTS && chunk.floats().get(i) != 0) {
                    counts.merge(chunk.keys().get(i), chunk.floats().get(i), Float::sum);
                  }
                }
              });
    } catch (IOException e) {
      throw new AssertionError("A committed file cannot be read", e);
    }
  }
}
