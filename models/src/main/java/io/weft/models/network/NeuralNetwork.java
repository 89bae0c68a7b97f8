package io.weft.models.network;

import io.weft.api.Setup;
import io.weft.models.common.Blas;
import io.weft.models.common.ParallelLoop;
import io.weft.models.gpu.Kernels;
import io.weft.models.linear.GradientModel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A model with dense layers. If the task was given a GPU they run on it, with no fallback to the
 * CPU.
 */
public abstract class NeuralNetwork extends GradientModel implements AutoCloseable {
  private @Nullable Kernels gpu;

  @Override
  public final boolean usesGpu() {
    return true;
  }

  /** Frees what the model holds on its GPU. A task leaves that to the end of its process. */
  @Override
  public final void close() {
    if (gpu != null) {
      gpu.close();
    }
  }

  final DenseStack stack(Setup setup, List<DenseLayer> layers) {
    if (setup.gpus() == 0) {
      return new CpuStack(layers, new Blas(setup.threads()));
    }
    if (gpu == null) {
      gpu = new Kernels();
    }
    return new GpuStack(layers, gpu, new ParallelLoop(setup.threads()));
  }
}
