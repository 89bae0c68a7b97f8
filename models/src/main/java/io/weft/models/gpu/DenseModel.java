package io.weft.models.gpu;

import io.weft.api.PassTrainer;
import io.weft.api.Setup;
import io.weft.models.common.Blas;
import io.weft.models.common.DoubleProducts;

/**
 * A model that is worked out in passes, by products of doubles. If the task was given a GPU those
 * run on it, with no fallback to the CPU.
 */
@SuppressWarnings("NullAway.Init")
public abstract class DenseModel implements PassTrainer, AutoCloseable {
  private DoubleProducts products;

  @Override
  public final boolean usesGpu() {
    return true;
  }

  @Override
  public final void close() {
    products.close();
  }

  /** To be called by {@link #tables}. */
  protected final void chooseDevice(Setup setup) {
    products = setup.gpus() > 0 ? new GpuProducts() : new Blas(setup.threads());
  }

  protected final DoubleProducts products() {
    return products;
  }
}
