package io.weft.gpu;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Asks the driver from a child JVM, so that its hang or crash is not the caller's, and the caller
 * holds no memory on a GPU. The driver itself applies an inherited {@code CUDA_VISIBLE_DEVICES}.
 * Safe for any thread.
 */
public final class GpuProbe implements Driver {
  private static final int QUOTED_LINES = 12;

  private final List<String> javaCommand;
  private final String libraryPath;
  private final Duration deadline;

  /**
   * Prepares a probe, and starts nothing.
   *
   * @param javaCommand {@code java}, its options and a class path with this module and JCuda
   * @param libraryPath the child's {@code LD_LIBRARY_PATH}
   * @param deadline how long each child may take, the start of its JVM included
   */
  public GpuProbe(List<String> javaCommand, String libraryPath, Duration deadline) {
    this.javaCommand = List.copyOf(javaCommand);
    this.libraryPath = libraryPath;
    this.deadline = deadline;
  }

  @Override
  public List<Gpu> list() throws GpuException {
    return runProbe(ProbeMain.LIST, Map.of("LD_LIBRARY_PATH", libraryPath), "list the GPUs");
  }

  @Override
  public void check(Gpu gpu) throws GpuException {
    runProbe(ProbeMain.CHECK, environmentFor(gpu), "run a test kernel");
  }

  @Override
  public boolean hasProcessOn(List<Gpu> gpus) {
    try {
      List<String> inUse = NvidiaSmi.devicesInUse();
      return gpus.stream().map(Gpu::uuid).anyMatch(inUse::contains);
    } catch (IOException unknown) {
      return false;
    }
  }

  /** The variables with which a process finds the driver, and sees this device alone. */
  public Map<String, String> environmentFor(Gpu gpu) {
    return Map.of("LD_LIBRARY_PATH", libraryPath, "CUDA_VISIBLE_DEVICES", gpu.uuid());
  }

  private List<Gpu> runProbe(String mode, Map<String, String> variables, String purpose)
      throws GpuException {
    List<String> command = new ArrayList<>(javaCommand);
    command.addAll(
        List.of(ProbeMain.class.getName(), mode, Long.toString(ProcessHandle.current().pid())));
    Subprocess child;
    try {
      child =
          Subprocess.run(command, variables, deadline)
              .orElseThrow(
                  () ->
                      new GpuException(
                          GpuException.Kind.SILENT,
                          "The CUDA driver did not %s within %s s. It may be hung: check with nvidia-smi."
                              .formatted(purpose, deadline.toMillis() / 1000.0)));
    } catch (IOException e) {
      throw new GpuException(
          "Cannot run the GPU probe (" + e + "). Check Java's path and java.io.tmpdir.", e);
    }
    ProbeReport report = ProbeReport.findIn(child.output()).orElse(null);
    if (report != null && report.failure() != null) {
      throw new GpuException(report.kind(), report.failure());
    }
    if (report != null && child.status() == 0) {
      return report.gpus();
    }
    String quoted =
        child
            .output()
            .lines()
            .filter(line -> !line.isBlank())
            .limit(QUOTED_LINES)
            .collect(joining("\n"));
    throw new GpuException(
        "The process that was to %s %s. Check the driver with nvidia-smi.%s"
            .formatted(
                purpose,
                child.status() == 0
                    ? "ended without an answer"
                    : "crashed with exit status " + child.status(),
                quoted.isEmpty() ? "" : " The process said:\n" + quoted));
  }
}
