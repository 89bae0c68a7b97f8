package io.weft.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;

/** The child process of {@link GpuProbe}: prints one {@link ProbeReport} and exits. */
final class ProbeMain {
  private static final Duration PARENT_CHECK_INTERVAL = Duration.ofMillis(500);

  static final String LIST = "list";
  static final String CHECK = "check";

  private ProbeMain() {}

  /** Takes {@link #LIST} or {@link #CHECK}, and the process id of the parent. */
  public static void main(String[] args) {
    haltWhenOrphaned(ProcessHandle.of(Long.parseLong(args[1])).orElseThrow());
    String report;
    try {
      List<Gpu> gpus = CudaDriver.devices();
      if (args[0].equals(CHECK)) {
        CudaDriver.checkFirstDevice();
      }
      report = ProbeReport.ofDevices(gpus);
    } catch (GpuException e) {
      report = ProbeReport.ofFailure(e);
    }
    System.out.writeBytes(report.getBytes(UTF_8));
    System.out.flush();
  }

  // Ends this process when its parent dies. Otherwise it could stay stuck in the driver with nobody
  // left to kill it at the deadline.
  private static void haltWhenOrphaned(ProcessHandle parent) {
    TimerTask check =
        new TimerTask() {
          @Override
          public void run() {
            if (!parent.isAlive()) {
              Runtime.getRuntime().halt(1);
            }
          }
        };
    long interval = PARENT_CHECK_INTERVAL.toMillis();
    new Timer("parent-check", /* isDaemon= */ true).schedule(check, interval, interval);
  }
}
