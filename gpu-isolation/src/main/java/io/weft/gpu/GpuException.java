package io.weft.gpu;

/** This node cannot list or provide the GPUs. The message is for the job's user. */
public final class GpuException extends Exception {
  private static final long serialVersionUID = 1L;

  /** What is wrong. Only {@link #BROKEN} is sure to recur on a later try. */
  public enum Kind {
    BROKEN,
    /** Others use the devices. */
    BUSY,
    /** A deadline passed: the driver hangs, or is only slow to start. */
    SILENT
  }

  private final Kind kind;

  GpuException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  GpuException(String message) {
    this(Kind.BROKEN, message);
  }

  GpuException(String message, Throwable cause) {
    super(message, cause);
    this.kind = Kind.BROKEN;
  }

  static GpuException busy(String message) {
    return new GpuException(Kind.BUSY, message);
  }

  public Kind kind() {
    return kind;
  }

  public boolean isBusy() {
    return kind == Kind.BUSY;
  }
}
