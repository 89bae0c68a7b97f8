package io.weft.engine.boost;

import io.weft.core.FatalException;
import io.weft.models.gpu.GpuFault;

/** Reads XGBoost's errors, which say what kind they are only in their text. */
public final class XgBoostErrors {
  private XgBoostErrors() {}

  /**
   * Whether the error came from the connections between workers, so that a new group may cure it.
   */
  static boolean isCollectiveFailure(Exception e) {
    return String.valueOf(e.getMessage()).contains("/collective/");
  }

  static boolean isPortTaken(Exception e) {
    return String.valueOf(e.getMessage()).contains("Address already in use");
  }

  /** The message without its time, source file and native stack. */
  public static String brief(Exception e) {
    return String.valueOf(e.getMessage())
        .replaceFirst("(?s)\\s*Stack trace:.*", "")
        .replaceFirst("^\\[[\\d:]+] \\S+: ", "")
        .strip();
  }

  /**
   * Wraps an error as a {@link GpuFault} if it came from the GPU, since that may not recur. Any
   * other is fatal, because it would recur wherever the task ran.
   */
  static RuntimeException unchecked(Exception e) {
    String said = "XGBoost says: " + brief(e);
    if (said.contains("cudaErrorMemoryAllocation")
        || said.contains("Memory allocation error on worker")) {
      return new GpuFault(
          GpuFault.Kind.OUT_OF_MEMORY, said + "\nSpread the rows over more --workers.");
    }
    return said.contains("cudaError")
        ? new GpuFault(GpuFault.Kind.DEVICE, said)
        : new FatalException(said);
  }
}
