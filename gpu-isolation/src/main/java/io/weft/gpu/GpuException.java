package io.weft.gpu;

import org.jspecify.annotations.Nullable;

/** This node cannot list or provide the GPUs. The message is for the job's user. */
public final class GpuException extends Exception {
  private static final long serialVersionUID = 1L;

  private final boolean busy;

  GpuException(String message) {
    this(message, null, false);
  }

  GpuException(String message, Throwable cause) {
    this(message, cause, false);
  }

  private GpuException(String message, @Nullable Throwable cause, boolean busy) {
    super(message, cause);
    this.busy = busy;
  }

  static GpuException busy(String message) {
    return new GpuException(message, null, true);
  }

  /** Whether nothing is wrong but that others use the devices, so that a later try may succeed. */
  public boolean isBusy() {
    return busy;
  }
}
