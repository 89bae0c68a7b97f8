package io.weft.api;

import java.util.List;

/**
 * A model's arithmetic. Weft reads the rows, fetches the weights that a batch needs, and has the
 * servers apply the gradient; it also takes care of checkpoints and failures.
 *
 * <p>The class must be public, with a public constructor that takes no arguments. Every process of
 * the job makes its own instance and calls it from one thread, {@link #tables} first.
 *
 * <p>A batch may be computed again after a failure, so keep nothing from one batch to the next but
 * scratch space. For sync mode to give the same model on every run, the results must depend on the
 * arguments alone: use {@link StrictMath}, because {@link Math} may round differently once the JIT
 * has compiled a method.
 */
public interface Trainer {
  /** What the labels mean, which decides how they are checked and how the model is validated. */
  Target target();

  /** Reads the model's parameters and declares its weights. Must give the same list everywhere. */
  List<Table> tables(Setup setup);

  /**
   * Adds the gradient of the batch's loss to {@code gradient}, which starts at zero.
   *
   * <p>Both the loss and the gradient are sums over the rows, each multiplied by {@link
   * Batch#weight}. The servers divide by the number of rows and add the L1 and L2 penalties.
   *
   * @return the summed loss
   */
  double gradient(Batch batch, Values weights, Values gradient);

  /**
   * Writes one score for each row: the log-odds for {@link Target#BINARY}, the predicted value for
   * {@link Target#REGRESSION}.
   */
  void predict(Batch batch, Values weights, float[] scores);

  /** Whether the model computes on a GPU. A job that asks for GPUs in vain gets a warning. */
  default boolean usesGpu() {
    return false;
  }
}
