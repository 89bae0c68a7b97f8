package io.weft.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/** The child process of {@link GpuProbe}: prints one {@link ProbeReport} and exits. */
final class ProbeMain {

  static final String LIST = "list";
  static final String CHECK = "check";

  private ProbeMain() {}

  /** Takes {@link #LIST} or {@link #CHECK}, and the process id of the parent. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public static void main(String[] args) {
    // Without its parent it could stay stuck in the driver, with nobody to kill it at the deadline.
    ProcessHandle parent = ProcessHandle.of(Long.parseLong(args[1])).orElseThrow();
    parent.onExit().thenRun(() -> Runtime.getRuntime().halt(1));
    ProbeReport report;
    try {
      List<Gpu> gpus = CudaDriver.devices();
      if (args[0].equals(CHECK)) {
        CudaDriver.checkFirstDevice();
      }
      report = new ProbeReport(gpus);
    } catch (GpuException e) {
      report = new ProbeReport(List.of(), e.getMessage(), e.kind());
    }
    System.out.writeBytes(report.asLine().getBytes(UTF_8));
    System.out.flush();
  }
}
