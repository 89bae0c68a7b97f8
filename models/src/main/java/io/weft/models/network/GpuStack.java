package io.weft.models.network;

import io.weft.api.Values;
import io.weft.models.common.ScratchMatrix;
import io.weft.models.gpu.GpuMatrix;
import io.weft.models.gpu.Kernels;
import java.util.ArrayList;
import java.util.List;

/**
 * Dense layers on a GPU. The input, the weights and the slopes go up, and the output and the
 * gradients come down; what lies between the layers stays there. Each pass waits for the device
 * once.
 */
final class GpuStack implements DenseStack {
  /** A layer's input and weights, and the loss's slopes in them. */
  private record Stage(
      DenseLayer layer,
      GpuMatrix x,
      GpuMatrix w,
      GpuMatrix bias,
      GpuMatrix dx,
      GpuMatrix dw,
      GpuMatrix db) {}

  private final Kernels gpu;
  private final List<Stage> stages = new ArrayList<>();
  private final GpuMatrix y;
  private final GpuMatrix dy;
  private final ScratchMatrix inputSlopes = new ScratchMatrix();

  GpuStack(List<DenseLayer> layers, Kernels gpu) {
    this.gpu = gpu;
    for (DenseLayer layer : layers) {
      stages.add(
          new Stage(
              layer,
              gpu.matrix(),
              gpu.matrix(),
              gpu.matrix(),
              gpu.matrix(),
              gpu.matrix(),
              gpu.matrix()));
    }
    y = gpu.matrix();
    dy = gpu.matrix();
  }

  @Override
  public void forward(int rows, int width, float[] input, Values weights, float[] output) {
    gpu.enter();
    Stage first = stages.get(0);
    first.x().upload(rows, width, input);
    if (first.layer().rectifies()) {
      gpu.rectify(first.x());
    }
    for (int i = 0; i < stages.size(); i++) {
      Stage stage = stages.get(i);
      DenseLayer layer = stage.layer();
      stage.w().upload(stage.x().columns(), layer.outputs(), weights.of(layer.matrix()));
      stage.bias().upload(1, layer.outputs(), weights.of(layer.bias().table()));
      Stage next = i + 1 < stages.size() ? stages.get(i + 1) : null;
      gpu.forward(
          stage.x(),
          stage.w(),
          stage.bias(),
          next != null && next.layer().rectifies(),
          next == null ? y : next.x());
    }
    y.download();
    gpu.await();
    y.addTo(output);
  }

  @Override
  public float[] backward(int rows, float[] slopes, Values weights, Values gradient) {
    gpu.enter();
    dy.upload(rows, y.columns(), slopes);
    GpuMatrix after = dy;
    for (int i = stages.size() - 1; i >= 0; i--) {
      Stage stage = stages.get(i);
      gpu.biasGradient(after, stage.db());
      stage.db().download();
      gpu.weightGradient(stage.x(), after, stage.dw());
      stage.dw().download();
      if (!stage.layer().readsFeatures()) {
        gpu.inputGradient(stage.x(), stage.layer().rectifies(), stage.w(), after, stage.dx());
      }
      after = stage.dx();
    }
    boolean wanted = !stages.get(0).layer().readsFeatures();
    if (wanted) {
      after.download();
    }
    gpu.await();
    for (Stage stage : stages) {
      stage.db().addTo(gradient.of(stage.layer().bias().table()));
      stage.dw().addTo(gradient.of(stage.layer().matrix()));
    }
    float[] before = inputSlopes.zeros(after.rows(), after.columns());
    if (wanted) {
      after.addTo(before);
    }
    return before;
  }
}
