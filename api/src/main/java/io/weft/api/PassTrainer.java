package io.weft.api;

import java.util.List;
import java.util.random.RandomGenerator;

/**
 * A model that is worked out in passes. In a pass each lane of the input yields a value, and the
 * values are merged, in lane order, into the next state. Weft checkpoints the state, so the model
 * is the same whatever dies. A job runs at most {@code --epochs} passes.
 *
 * <p>The trainer sees numbers as they are in the input. In a table a missing one is its column's
 * mean, and categories are refused. Every key is below {@link Setup#features}, and a row's entries
 * are in order of key. The model's tables must be dense.
 */
public interface PassTrainer extends Learner {
  /**
   * What a pass came to.
   *
   * @param loss summed over the rows, to show progress
   * @param done whether more passes would change nothing
   */
  record Merged(double[] state, double loss, boolean done) {}

  /**
   * Goes through one lane, which may have no rows.
   *
   * @param state empty in the first pass, unless {@link #resume} gave one. It must not be written
   *     to
   * @param random the same for the same seed, pass and lane
   */
  double[] scan(double[] state, Iterable<Batch> lane, RandomGenerator random);

  /**
   * Ends a pass.
   *
   * @param values what {@link #scan} gave for each lane
   * @param random the same for the same seed and pass
   */
  Merged merge(double[] state, List<double[]> values, RandomGenerator random);

  /**
   * The state to start from for {@code --init-model}. By default the saved weights are not used.
   */
  default double[] resume(Values weights) {
    return new double[0];
  }

  /**
   * Fills in the model's tables, which start at zero, from the last state.
   *
   * @throws IllegalArgumentException with a message for the user, if the passes were too few
   */
  void finish(double[] state, Values weights);
}
