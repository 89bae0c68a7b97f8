package io.weft.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** Another process on a node of four GPUs, which takes a lease when told to and holds it. */
final class LeaseHolder implements AutoCloseable {
  static final List<Gpu> GPUS =
      IntStream.range(0, 4).mapToObj(i -> new Gpu("GPU-" + i, "Test GPU", 1)).toList();

  private final Process process;
  private final BufferedReader answers;

  /** Returns once the process is ready. Its umask would close its files to other users. */
  LeaseHolder(Path lockFolder, int count) throws IOException {
    process =
        new ProcessBuilder(
                "sh",
                "-c",
                "umask 077; exec \"$@\"",
                "sh",
                System.getProperty("java.home") + "/bin/java",
                "-Xlog:disable",
                "-cp",
                System.getProperty("java.class.path"),
                LeaseHolder.class.getName(),
                lockFolder.toString(),
                Integer.toString(count))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    answers = process.inputReader(UTF_8);
    answers.readLine();
  }

  void go() throws IOException {
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
  }

  /** Returns the devices that it took, or why it took none. */
  String answer() throws IOException {
    return answers.readLine();
  }

  /** Sends SIGKILL and waits for the death. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] args) throws IOException {
    System.out.println("ready");
    System.in.read();
    try (GpuLease lease = GpuLease.take(GPUS, Integer.parseInt(args[1]), Path.of(args[0]))) {
      System.out.println(uuids(lease));
      System.in.read();
    } catch (GpuException e) {
      System.out.println(e.getMessage());
    }
  }

  static String uuids(GpuLease lease) {
    return lease.gpus().stream().map(Gpu::uuid).collect(joining(","));
  }
}
