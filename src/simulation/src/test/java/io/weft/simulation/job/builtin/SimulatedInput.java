package io.weft.simulation.job.builtin;

import io.weft.core.features.Encoding;
import io.weft.core.features.LaneProfile;
import io.weft.core.training.LaneRowCounts;
import io.weft.data.schema.Rows;
import io.weft.engine.input.Input;
import java.util.List;
import java.util.Map;

/** A worker's rows, which are generated and not read. Counting a lane takes the worker's time. */
public final class SimulatedInput implements Input {
  /** The fact that a worker has counted a lane's rows. */
  public record Surveyed(int lane) {}

  /** What the workers tell the master of the input's width. Only dense models depend on it. */
  private static final int FEATURES = 3;

  private final SimulatedWorker task;
  private final TrainingJob job;

  SimulatedInput(SimulatedWorker task, TrainingJob job) {
    this.task = task;
    this.job = job;
  }

  @Override
  public void hold(List<Integer> lanes) {}

  @Override
  public void adopt(Encoding encoding) {}

  @Override
  public LaneRowCounts survey(int lane) {
    for (int block = 0; block < task.cluster.config.blocksPerLane; block++) {
      task.spend(task.cluster.config.blockTime);
      task.monitor.markProgress();
    }
    task.cluster.announce(new Surveyed(lane));
    return job.dataset().rowCounts(lane);
  }

  @Override
  public LaneProfile profile(LaneRowCounts lane) {
    return LaneProfile.ofIndices(lane.lane(), lane.trainingRows(), 0, Map.of(), FEATURES);
  }

  @Override
  public void readTraining(LaneRowCounts lane, int epoch, long from, long to, Rows into) {
    into.clear();
    for (long place = from; place < to; place++) {
      job.addRow(task.rewriteRow.applyAsLong(job.dataset().idAt(lane.lane(), epoch, place)), into);
    }
  }

  @Override
  public void readValidation(LaneRowCounts lane, long from, long to, Rows into) {
    readTraining(lane, 0, from, to, into);
  }
}
