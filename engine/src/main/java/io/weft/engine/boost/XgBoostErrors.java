package io.weft.engine.boost;

import io.weft.core.FatalException;
import io.weft.models.gpu.GpuFault;

/** Reads XGBoost's errors, which say what kind they are only in their text. */
final class XgBoostErrors {
  private XgBoostErrors() {}

  /** Whether it came from the links between workers, which another group may cure. */
  static boolean isOfTheGroup(Exception e) {
    return String.valueOf(e.getMessage()).contains("/collective/");
  }

  static boolean isPortTaken(Exception e) {
    return String.valueOf(e.getMessage()).contains("Address already in use");
  }

  /** The message without its time, source file and native stack. */
  static String brief(Exception e) {
    return String.valueOf(e.getMessage())
        .replaceFirst("(?s)\\s*Stack trace:.*", "")
        .replaceFirst("^\\[[\\d:]+] \\S+: ", "")
        .strip();
  }

  /** A device's fault may not come again. Any other would, wherever the task ran. */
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
