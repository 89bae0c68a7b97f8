package io.weft.models.gpu;

import jcuda.driver.CUresult;

/**
 * A CUDA call failed. The process cannot use its GPU again. The message is written for the user.
 */
public final class GpuFault extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What is most likely to blame. */
  public enum Kind {
    /** The model or the batch is too large, or another process has taken the memory. */
    OUT_OF_MEMORY,
    /** The device or its driver. Another node may do better. */
    DEVICE,
    OTHER
  }

  /** CUDA_ERROR_CONTAINED, a hardware error for which JCuda has no constant yet. */
  private static final int CONTAINED = 226;

  private final Kind kind;

  public GpuFault(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  /** Throws unless {@code result} is CUDA_SUCCESS. */
  static void check(String call, int result) {
    if (result == CUresult.CUDA_SUCCESS) {
      return;
    }
    String what =
        "%s failed with %s."
            .formatted(
                call, result == CONTAINED ? "CUDA_ERROR_CONTAINED" : CUresult.stringFor(result));
    throw switch (result) {
      case CUresult.CUDA_ERROR_OUT_OF_MEMORY -> tooLarge(what);
      case CUresult.CUDA_ERROR_ECC_UNCORRECTABLE,
          CUresult.CUDA_ERROR_NVLINK_UNCORRECTABLE,
          CUresult.CUDA_ERROR_NO_DEVICE,
          CONTAINED,
          CUresult.CUDA_ERROR_INVALID_DEVICE,
          CUresult.CUDA_ERROR_SYSTEM_NOT_READY,
          CUresult.CUDA_ERROR_DEVICE_UNAVAILABLE,
          CUresult.CUDA_ERROR_SYSTEM_DRIVER_MISMATCH,
          CUresult.CUDA_ERROR_UNKNOWN ->
          new GpuFault(Kind.DEVICE, what + " Try the node with weft gpu-check.");
      default -> new GpuFault(Kind.OTHER, what + " Try the node with weft gpu-check.");
    };
  }

  static GpuFault tooLarge(String what) {
    return new GpuFault(Kind.OUT_OF_MEMORY, what + " Lower --batch-size or --param hidden.");
  }

  public Kind kind() {
    return kind;
  }
}
