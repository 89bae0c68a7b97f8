package io.weft.simulation.job.aggregated;

import com.google.common.primitives.Doubles;
import io.weft.api.Batch;
import io.weft.api.PassTrainer;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Values;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.job.builtin.SimulatedWorker;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * A real {@link PassTrainer} whose numbers say where they came from. The state begins with the
 * number of passes that made it. A lane's value begins with that number, the number of its rows and
 * their ids. The real trainer sees none of this.
 */
record TracedPassTrainer(PassTrainer real, SimulatedTask task) implements PassTrainer {
  /** Where a lane's value came from: the state after so many passes, and these rows. */
  record Origin(int passes, List<Long> ids) {}

  /** The fact that an aggregator merged these values into the state after so many passes. */
  record Merge(int passes, List<Origin> values) {}

  static int passesIn(double[] state) {
    return state.length == 0 ? 0 : (int) state[0];
  }

  @Override
  public double[] scan(double[] state, Iterable<Batch> lane, RandomGenerator random) {
    ((SimulatedWorker) task).onBatch();
    List<Long> ids = AggregatedJob.idsOf(lane);
    return Doubles.concat(
        new double[] {passesIn(state), ids.size()},
        Doubles.toArray(ids),
        real.scan(after(1, state), lane, random));
  }

  @Override
  public Merged merge(double[] state, List<double[]> values, RandomGenerator random) {
    List<Origin> origins = new ArrayList<>();
    List<double[]> bare = new ArrayList<>();
    for (double[] value : values) {
      int end = 2 + (int) value[1];
      origins.add(
          new Origin(
              (int) value[0], Arrays.stream(value, 2, end).mapToObj(id -> (long) id).toList()));
      bare.add(after(end, value));
    }
    task.cluster.announce(new Merge(passesIn(state), origins));
    Merged merged = real.merge(after(1, state), bare, random);
    return new Merged(
        Doubles.concat(new double[] {passesIn(state) + 1}, merged.state()),
        merged.loss(),
        merged.done());
  }

  @Override
  public void finish(double[] state, Values weights) {
    real.finish(after(1, state), weights);
  }

  @Override
  public void predict(Batch batch, Values weights, float[] scores) {
    ((SimulatedWorker) task).onScoring();
    real.predict(batch, weights, scores);
  }

  @Override
  public Target target() {
    return real.target();
  }

  @Override
  public int scoresPerRow() {
    return real.scoresPerRow();
  }

  @Override
  public List<Table> tables(Setup setup) {
    return real.tables(setup);
  }

  private static double[] after(int skipped, double[] numbers) {
    return Arrays.copyOfRange(numbers, Math.min(skipped, numbers.length), numbers.length);
  }
}
