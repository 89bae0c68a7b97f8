package io.weft.engine.aggregator;

import com.google.common.collect.Sets;
import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import io.weft.api.Batch;
import io.weft.core.settings.Options;
import io.weft.core.training.LaneRowCounts;
import io.weft.data.schema.Rows;
import io.weft.engine.input.DenseBatch;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.worker.WorkerContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a worker's passes go through. A table's lanes are kept as matrices for as long as
 * there is room, so that later passes neither unpack nor encode them. Several threads may scan at
 * once, each another lane.
 */
public final class ScannedLanes {
  private record Kept(List<Batch> batches, long bytes) {}

  private final WorkerContext context;
  private final Map<Integer, Kept> kept = new HashMap<>();
  private long bytesLeft;

  public ScannedLanes(WorkerContext context, long heapBytes) {
    this.context = context;
    bytesLeft = context.settings().get(Options.EPOCHS) > 1 ? heapBytes : 0;
  }

  /** Lets go of all other lanes. */
  synchronized void hold(List<Integer> lanes) {
    for (int lane : Sets.difference(kept.keySet(), Set.copyOf(lanes)).immutableCopy()) {
      bytesLeft += Objects.requireNonNull(kept.remove(lane)).bytes();
    }
  }

  Iterable<Batch> of(LaneRowCounts lane) {
    if (!context.export().card().schema().isTable()) {
      return context.scan(lane);
    }
    Rows rows = new Rows();
    List<Batch> batches = roomFor(lane);
    return () ->
        IntStream.range(
                0,
                Ints.checkedCast(
                    LongMath.divide(
                        lane.trainingRows(), LaneBatch.SCAN_ROWS, RoundingMode.CEILING)))
            .mapToObj(number -> batch(lane, number, batches, rows))
            .iterator();
  }

  private Batch batch(LaneRowCounts lane, int number, @Nullable List<Batch> batches, Rows rows) {
    context.monitor().markProgress();
    if (batches != null && number < batches.size()) {
      return batches.get(number);
    }
    long from = (long) number * LaneBatch.SCAN_ROWS;
    context
        .input()
        .readTraining(
            lane, 0, from, Math.min(lane.trainingRows(), from + LaneBatch.SCAN_ROWS), rows);
    Batch batch = new DenseBatch(rows);
    if (batches != null) {
      batches.add(batch);
    }
    return batch;
  }

  /** The lane's batches so far, or null if they are not kept. */
  private synchronized @Nullable List<Batch> roomFor(LaneRowCounts lane) {
    long bytes =
        DenseBatch.bytes(lane.trainingRows(), context.export().card().encoding().features());
    if (!kept.containsKey(lane.lane()) && bytes <= bytesLeft) {
      bytesLeft -= bytes;
      kept.put(lane.lane(), new Kept(new ArrayList<>(), bytes));
    }
    Kept found = kept.get(lane.lane());
    return found == null ? null : found.batches();
  }
}
