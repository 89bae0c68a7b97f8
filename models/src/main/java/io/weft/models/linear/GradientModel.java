package io.weft.models.linear;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Trainer;
import io.weft.api.Values;
import io.weft.models.common.ParallelLoop;
import io.weft.models.common.ScratchMatrix;
import java.util.Arrays;
import java.util.List;

/**
 * The base of the built-in models that are trained by their gradient.
 *
 * <p>A subclass turns a batch into scores ({@link #forward}). A {@link Loss} turns each score into
 * its <em>slope</em>, the derivative of the batch's loss with respect to that score, and the
 * subclass turns the slopes into the weights' gradient ({@link #backward}).
 *
 * <p>{@link #tables} is called first, once. After that the worker's thread calls {@link #gradient}
 * and {@link #predict}, one batch at a time. The order of all sums is fixed, since sync mode
 * promises the same model bit for bit.
 */
@SuppressWarnings("NullAway.Init")
public abstract class GradientModel implements Trainer {
  private final ScratchMatrix scores = new ScratchMatrix();
  private Loss loss;
  private int width;
  private ParallelLoop loop;

  /** Reads the parameters that decide the loss. */
  protected abstract Loss loss(Setup setup);

  /** Reads the other parameters, and declares the tables for {@code outputs} scores a row. */
  protected abstract List<Table> declare(Setup setup, int outputs);

  /** Adds the batch's scores to an array of zeros. */
  protected abstract void forward(Batch batch, Values weights, float[] scores);

  /**
   * Adds the weights' gradient, given the loss's derivative with respect to each score of the last
   * {@link #forward}.
   */
  protected abstract void backward(Batch batch, Values weights, float[] slopes, Values gradient);

  @Override
  public final List<Table> tables(Setup setup) {
    loss = loss(setup);
    width = loss.width(setup);
    // The loss is shared among threads only with a GPU. Without one, either OpenBLAS is using the
    // cores or the rows are too cheap to share out.
    loop = new ParallelLoop(setup.gpus() > 0 ? setup.threads() : 1);
    return declare(setup, width);
  }

  @Override
  public final Target target() {
    return loss.target();
  }

  @Override
  public final int scoresPerRow() {
    return width;
  }

  @Override
  public final void predict(Batch batch, Values weights, float[] out) {
    Arrays.fill(out, 0, batch.rows() * width, 0);
    forward(batch, weights, out);
  }

  @Override
  public final double gradient(Batch batch, Values weights, Values gradient) {
    float[] numbers = scores.zeros(batch.rows(), width);
    forward(batch, weights, numbers);
    double sum = loss.toSlopes(batch, numbers, width, loop);
    backward(batch, weights, numbers, gradient);
    return sum;
  }
}
