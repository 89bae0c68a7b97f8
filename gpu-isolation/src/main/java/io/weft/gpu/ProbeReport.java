package io.weft.gpu;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What the probe's child tells its parent: one marked line of tab-separated fields, since the JVM
 * and the driver may print to the same stream. Safe for any thread.
 */
final class ProbeReport {
  private static final String DEVICES = "weft-gpu-devices";
  private static final String FAILURE = "weft-gpu-failure";
  private static final String BUSY = "weft-gpu-busy";
  private static final int FIELDS_PER_DEVICE = 3;

  private ProbeReport() {}

  static String ofDevices(List<Gpu> gpus) {
    return gpus.stream()
        .map(gpu -> "\t" + gpu.uuid() + "\t" + field(gpu.name()) + "\t" + gpu.memoryBytes())
        .collect(joining("", "\n" + DEVICES, "\n"));
  }

  static String ofFailure(GpuException e) {
    return "\n"
        + (e.isBusy() ? BUSY : FAILURE)
        + "\t"
        + field(String.valueOf(e.getMessage()))
        + "\n";
  }

  /**
   * Returns the devices that the output reports; empty if it holds no whole report.
   *
   * @throws GpuException if it reports a failure
   */
  static Optional<List<Gpu>> parse(String output) throws GpuException {
    for (String line : output.lines().toList()) {
      String[] fields = line.split("\t", -1);
      if (fields[0].equals(FAILURE) && fields.length == 2) {
        throw new GpuException(fields[1]);
      }
      if (fields[0].equals(BUSY) && fields.length == 2) {
        throw GpuException.busy(fields[1]);
      }
      if (fields[0].equals(DEVICES) && fields.length % FIELDS_PER_DEVICE == 1) {
        return devices(fields);
      }
    }
    return Optional.empty();
  }

  private static Optional<List<Gpu>> devices(String[] fields) {
    List<Gpu> gpus = new ArrayList<>();
    try {
      for (int i = 1; i < fields.length; i += FIELDS_PER_DEVICE) {
        gpus.add(new Gpu(fields[i], fields[i + 1], Long.parseLong(fields[i + 2])));
      }
    } catch (IllegalArgumentException garbled) {
      return Optional.empty();
    }
    return Optional.of(List.copyOf(gpus));
  }

  private static String field(String text) {
    return text.replaceAll("\\s+", " ");
  }
}
