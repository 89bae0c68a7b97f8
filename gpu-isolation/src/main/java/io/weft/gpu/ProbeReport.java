package io.weft.gpu;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the probe's child tells its parent. It is printed as one marked line of JSON, since the JVM
 * and the driver may print to the same stream.
 *
 * @param failure why the driver or a device cannot be used; null if they can
 */
record ProbeReport(List<Gpu> gpus, @Nullable String failure, GpuException.Kind kind) {
  private static final String MARK = "weft-gpu-report ";

  ProbeReport(List<Gpu> gpus) {
    this(gpus, null, GpuException.Kind.BROKEN);
  }

  String asLine() {
    return "\n" + MARK + new Gson().toJson(this) + "\n";
  }

  /** Empty if the child printed no report, or died while it printed one. */
  static Optional<ProbeReport> findIn(String output) {
    try {
      return output
          .lines()
          .filter(line -> line.startsWith(MARK))
          .findFirst()
          .map(line -> new Gson().fromJson(line.substring(MARK.length()), ProbeReport.class));
    } catch (JsonParseException garbled) {
      return Optional.empty();
    }
  }
}
