package io.weft.models.network;

import io.weft.api.Values;
import io.weft.models.common.MatrixRows;
import io.weft.models.common.ParallelLoop;
import io.weft.models.common.ScratchMatrix;
import io.weft.models.gpu.GpuMatrix;
import io.weft.models.gpu.Kernels;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Dense layers on a GPU. The input, the weights and the output's slopes are copied to the GPU, and
 * the output and the gradients are copied back; what lies between the layers stays on the GPU. Each
 * pass waits for the device once.
 *
 * <p>Copies between Java's arrays and the pinned staging buffers take longer than the kernels, so
 * they are shared among the worker's cores. Only the caller's thread calls CUDA.
 */
final class GpuStack implements DenseStack {
  /**
   * A layer's input {@code x} and weights {@code w}, and the loss's derivatives with respect to
   * them.
   */
  private record Stage(DenseLayer layer, GpuMatrix x, GpuMatrix w, GpuMatrix dx, GpuMatrix dw) {}

  private final Kernels gpu;
  private final ParallelLoop loop;
  private final List<Stage> stages = new ArrayList<>();
  private final GpuMatrix y;
  private final GpuMatrix dy;
  private final ScratchMatrix inputSlopes = new ScratchMatrix();

  GpuStack(List<DenseLayer> layers, Kernels gpu, ParallelLoop loop) {
    this.gpu = gpu;
    this.loop = loop;
    for (DenseLayer layer : layers) {
      stages.add(new Stage(layer, gpu.matrix(), gpu.matrix(), gpu.matrix(), gpu.matrix()));
    }
    y = gpu.matrix();
    dy = gpu.matrix();
  }

  @Override
  public void forward(int rows, int width, MatrixRows input, Values weights, float[] output) {
    gpu.enter();
    uploadInput(stages.get(0), rows, width, input);
    for (int i = 0; i < stages.size(); i++) {
      Stage stage = stages.get(i);
      DenseLayer layer = stage.layer();
      int size = stage.x().columns() * layer.outputs();
      stage.w().reshape(stage.x().columns() + 1, layer.outputs());
      write(weights.of(layer.matrix()), stage.w().staging(), size);
      stage.w().staging().put(size, weights.of(layer.bias().table()), 0, layer.outputs());
      stage.w().upload();
      Stage next = i + 1 < stages.size() ? stages.get(i + 1) : null;
      gpu.forward(
          stage.x(),
          stage.w(),
          next != null && next.layer().rectifies(),
          next == null ? y : next.x());
    }
    y.download();
    gpu.await();
    FloatBuffer scores = y.staging();
    for (int i = 0, size = rows * y.columns(); i < size; i++) {
      output[i] += scores.get(i);
    }
  }

  @Override
  public float[] backward(int rows, float[] slopes, Values weights, Values gradient) {
    gpu.enter();
    dy.reshape(rows, y.columns());
    write(slopes, dy.staging(), rows * y.columns());
    dy.upload();
    GpuMatrix after = dy;
    for (int i = stages.size() - 1; i >= 0; i--) {
      Stage stage = stages.get(i);
      gpu.weightGradient(stage.x(), after, stage.dw());
      stage.dw().download();
      if (!stage.layer().readsFeatures()) {
        gpu.inputGradient(stage.x(), stage.layer().rectifies(), stage.w(), after, stage.dx());
      }
      after = stage.dx();
    }
    boolean wantsInputSlopes = !stages.get(0).layer().readsFeatures();
    if (wantsInputSlopes) {
      after.download();
    }
    float[] before = inputSlopes.zeros(after.rows(), after.columns());
    gpu.await();
    for (Stage stage : stages) {
      DenseLayer layer = stage.layer();
      int size = stage.x().columns() * layer.outputs();
      read(stage.dw().staging(), gradient.of(layer.matrix()), size);
      stage.dw().staging().get(size, gradient.of(layer.bias().table()), 0, layer.outputs());
    }
    if (wantsInputSlopes) {
      read(after.staging(), before, rows * after.columns());
    }
    return before;
  }

  /**
   * Copies the input to the GPU. Each row is built in a small array that stays in the processor's
   * cache, so the staging buffer is written only once.
   */
  private void uploadInput(Stage first, int rows, int width, MatrixRows input) {
    first.x().reshape(rows, width);
    FloatBuffer staging = first.x().staging();
    loop.run(
        rows,
        2 * width,
        (from, to) -> {
          float[] numbers = new float[width];
          for (int row = from; row < to; row++) {
            Arrays.fill(numbers, 0);
            input.addRow(row, numbers, 0);
            if (first.layer().rectifies()) {
              CpuStack.rectify(numbers, width);
            }
            staging.put(row * width, numbers);
          }
        });
    first.x().upload();
  }

  private void write(float[] numbers, FloatBuffer staging, int count) {
    loop.run(count, 1, (from, to) -> staging.put(from, numbers, from, to - from));
  }

  private void read(FloatBuffer staging, float[] numbers, int count) {
    loop.run(count, 1, (from, to) -> staging.get(from, numbers, from, to - from));
  }
}
