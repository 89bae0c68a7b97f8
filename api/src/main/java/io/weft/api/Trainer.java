package io.weft.api;

/**
 * A model that is trained by its gradient. Weft reads the rows, fetches the weights that a batch
 * needs, and has the servers apply the gradient; it also takes care of checkpoints and failures.
 *
 * <p>Of a table's columns the trainer sees numbers standardised, a missing cell as no entry, and a
 * category as an entry of value 1 under a hashed key. A regression label is standardised too, and
 * Weft undoes that on the scores.
 */
public interface Trainer extends Learner {
  /**
   * Adds the gradient of the batch's loss to {@code gradient}, which starts at zero.
   *
   * <p>Both the loss and the gradient are sums over the rows, each multiplied by {@link
   * Batch#weight}. The servers divide by the number of rows and add the L1 and L2 penalties.
   *
   * @return the summed loss
   */
  double gradient(Batch batch, Values weights, Values gradient);
}
