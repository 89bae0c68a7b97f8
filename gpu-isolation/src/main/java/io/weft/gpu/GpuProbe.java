package io.weft.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Lists the GPUs that this process may use. Safe for any thread.
 *
 * <p>The driver is asked from a child JVM, so that its hang or crash is not the caller's. The child
 * inherits the environment, and the driver itself applies {@code CUDA_VISIBLE_DEVICES}.
 */
public final class GpuProbe {
  private static final int MAX_OUTPUT_BYTES = 1 << 20;
  private static final int QUOTED_LINES = 12;
  private static final Duration KILL_WAIT = Duration.ofSeconds(2);

  private final List<String> javaCommand;
  private final Duration deadline;

  /**
   * Prepares a probe, and starts nothing.
   *
   * @param javaCommand {@code java}, its options and a class path with this module and JCuda
   * @param deadline how long the child may take, the start of its JVM included
   */
  public GpuProbe(List<String> javaCommand, Duration deadline) {
    this.javaCommand = List.copyOf(javaCommand);
    this.deadline = deadline;
  }

  /**
   * Returns the visible devices in the driver's order.
   *
   * @throws GpuException if the driver is missing, sees no device, fails, crashes or hangs
   */
  public List<Gpu> list() throws GpuException {
    try {
      // A file, unlike a pipe, can neither fill up nor keep its reader waiting.
      Path output = Files.createTempFile("weft-gpu-probe-", ".out");
      try {
        return interpret(run(output), read(output));
      } finally {
        Files.deleteIfExists(output);
      }
    } catch (IOException e) {
      throw new GpuException(
          "Cannot run the GPU probe (" + e + "). Check Java's path and java.io.tmpdir.", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GpuException("Interrupted while listing the GPUs.", e);
    }
  }

  private int run(Path output) throws IOException, InterruptedException, GpuException {
    List<String> command = new ArrayList<>(javaCommand);
    command.add(ProbeMain.class.getName());
    command.add(Long.toString(ProcessHandle.current().pid()));
    Process child =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      if (!child.waitFor(deadline.toMillis(), MILLISECONDS)) {
        throw new GpuException(
            "The CUDA driver did not list the GPUs within "
                + deadline.toMillis() / 1000.0
                + " s. It may be hung: check this node with nvidia-smi.");
      }
      return child.exitValue();
    } finally {
      kill(child);
    }
  }

  private static void kill(Process child) throws InterruptedException {
    List<ProcessHandle> descendants = child.isAlive() ? child.descendants().toList() : List.of();
    child.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    // A process that is stuck inside the kernel's driver does not die even of SIGKILL.
    child.waitFor(KILL_WAIT.toMillis(), MILLISECONDS);
  }

  private static String read(Path output) throws IOException {
    try (InputStream in = Files.newInputStream(output)) {
      return new String(in.readNBytes(MAX_OUTPUT_BYTES), UTF_8);
    }
  }

  private static List<Gpu> interpret(int status, String output) throws GpuException {
    Optional<List<Gpu>> gpus = ProbeReport.parse(output);
    if (status == 0 && gpus.isPresent()) {
      return gpus.get();
    }
    String quoted =
        output.lines().filter(line -> !line.isBlank()).limit(QUOTED_LINES).collect(joining("\n"));
    throw new GpuException(
        "The process that lists the GPUs "
            + (status == 0 ? "ended without an answer" : "crashed with exit status " + status)
            + ". Check this node's driver with nvidia-smi."
            + (quoted.isEmpty() ? "" : " The process said:\n" + quoted));
  }
}
