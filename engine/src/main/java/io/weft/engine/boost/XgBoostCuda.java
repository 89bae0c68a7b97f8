package io.weft.engine.boost;

import io.weft.models.gpu.GpuFault;
import java.util.Map;
import ml.dmlc.xgboost4j.java.DMatrix;
import ml.dmlc.xgboost4j.java.XGBoost;
import ml.dmlc.xgboost4j.java.XGBoostError;

/**
 * Finds out whether XGBoost can boost on a GPU here. Asked for {@code device=cuda} where it cannot,
 * it only logs a warning and takes the CPU; asked for the GPU's updater by name, it says why not.
 */
final class XgBoostCuda {
  private XgBoostCuda() {}

  /**
   * False for a library that was built without CUDA, of which the user was warned at submission.
   *
   * @throws GpuFault if the library has CUDA and cannot use the task's device
   */
  static boolean isBuiltIn() {
    try {
      DMatrix rows = new DMatrix(new float[] {0, 1}, 2, 1, Float.NaN);
      try {
        rows.setLabel(new float[] {0, 1});
        XGBoost.train(
                rows, Map.of("device", "cuda", "updater", "grow_gpu_hist"), 1, Map.of(), null, null)
            .dispose();
        return true;
      } finally {
        rows.dispose();
      }
    } catch (XGBoostError e) {
      if (XgBoostErrors.brief(e).contains("Unknown tree updater")) {
        return false;
      }
      throw new GpuFault(
          GpuFault.Kind.DEVICE,
          "XGBoost cannot use the GPU: %s. Check that the driver is new enough for XGBoost's CUDA, or leave --worker-gpus out."
              .formatted(XgBoostErrors.brief(e)));
    }
  }
}
