package io.weft.api;

import java.util.List;
import java.util.Map;

/**
 * What every model has, however it is trained. Implement {@link Trainer} for one that follows a
 * gradient, or {@link PassTrainer} for one that is worked out in passes over all the rows.
 *
 * <p>The class must be public, with a public constructor that takes no arguments. Every process of
 * the job makes its own instance, and a worker may make one for each of its cores. Each is called
 * from one thread at a time, {@link #tables} before any arithmetic.
 *
 * <p>Work may be done again after a failure, so keep nothing from one call to the next but scratch
 * space. For a job to give the same model on every run, the results must depend on the arguments
 * alone: use {@link StrictMath}, because {@link Math} may round differently once the JIT has
 * compiled a method.
 */
public interface Learner {
  /** What the labels and the scores mean, which decides how they are checked and validated. */
  Target target();

  /**
   * Reads the model's parameters and declares its weights. Must give the same list everywhere.
   *
   * @throws IllegalArgumentException with a message for the user, if the setup will not do
   */
  List<Table> tables(Setup setup);

  /**
   * Writes each row's scores, as {@link Target} describes them: score {@code j} of a row goes to
   * {@code scores[row * scoresPerRow() + j]}.
   */
  void predict(Batch batch, Values weights, float[] scores);

  /** How many scores {@link #predict} writes for a row. Called after {@link #tables}. */
  default int scoresPerRow() {
    return 1;
  }

  /**
   * The values that suit this model for options that the user leaves out: any of {@code epochs},
   * {@code batch-size}, {@code optimizer}, {@code learning-rate}, {@code l1} and {@code l2}. The
   * learning rate is not used with another optimizer than the model's own.
   */
  default Map<String, String> defaults() {
    return Map.of();
  }

  /** Whether the model computes on a GPU. A job that asks for GPUs in vain gets a warning. */
  default boolean usesGpu() {
    return false;
  }
}
