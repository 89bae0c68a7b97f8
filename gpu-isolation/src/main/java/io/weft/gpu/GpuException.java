package io.weft.gpu;

/** This node cannot list or provide the GPUs. The message is for the job's user. */
public final class GpuException extends Exception {
  private static final long serialVersionUID = 1L;

  public GpuException(String message) {
    super(message);
  }

  public GpuException(String message, Throwable cause) {
    super(message, cause);
  }
}
