package io.weft.client.gpucheck;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.weft.client.cli.ExitCode;
import io.weft.core.HumanReadable;
import io.weft.gpu.Gpu;
import io.weft.gpu.GpuException;
import io.weft.gpu.GpuLease;
import io.weft.gpu.GpuProbe;
import io.weft.gpu.JCudaLibrary;
import io.weft.gpu.Subprocess;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The command {@code gpu-check}. For each device that CUDA shows, it takes the lock that jobs take,
 * runs the agent's health check, and then runs {@link GpuComparison}. It needs no Hadoop, and calls
 * the driver only from child processes, which have deadlines. For one thread.
 */
public final class GpuCheck {
  private static final Duration PROBE_DEADLINE = Duration.ofMinutes(1);
  private static final Duration COMPARISON_DEADLINE = Duration.ofMinutes(3);

  private enum Verdict {
    PASSED,
    FAILED,
    SKIPPED
  }

  private final List<String> java;
  private final GpuProbe probe;
  private final Consumer<String> out;

  private GpuCheck(String classPath, Path scratch, Consumer<String> out) {
    this.out = out;
    java =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx512m",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-XX:ErrorFile=" + scratch.resolve("crash.log"),
            "--enable-native-access=ALL-UNNAMED",
            "-Dorg.bytedeco.javacpp.cachedir=" + scratch,
            "-cp",
            classPath);
    probe =
        new GpuProbe(
            java,
            Stream.of(scratch.toString(), System.getenv("LD_LIBRARY_PATH"))
                .filter(entry -> !Strings.isNullOrEmpty(entry))
                .collect(joining(File.pathSeparator)),
            PROBE_DEADLINE);
  }

  /**
   * The entry point of the stand-alone {@code gpu-check} bundle, whose class path is
   * weft-runtime.jar and weft-blas.jar.
   */
  public static void main(String[] args) throws IOException {
    if (args.length > 0) {
      System.err.println("gpu-check takes no arguments. CUDA_VISIBLE_DEVICES chooses the devices.");
      System.exit(ExitCode.REFUSED.number());
    }
    System.exit(
        (run(System.getProperty("java.class.path"), System.out::println)
                ? ExitCode.SUCCEEDED
                : ExitCode.FAILED)
            .number());
  }

  /** Returns whether some device passed, and none failed. */
  public static boolean run(ByteSource runtimeJar, File blasJar, Consumer<String> out)
      throws IOException {
    Path copy = Files.createTempFile("weft-", ".jar");
    try {
      runtimeJar.copyTo(MoreFiles.asByteSink(copy));
      return run(copy + File.pathSeparator + blasJar, out);
    } finally {
      Files.delete(copy);
    }
  }

  private static boolean run(String classPath, Consumer<String> out) throws IOException {
    Path scratch = Files.createTempDirectory("weft-gpu-check-");
    try (InputStream binding = JCudaLibrary.open()) {
      Files.copy(binding, scratch.resolve(JCudaLibrary.fileName()));
      return new GpuCheck(classPath, scratch, out).checkAll();
    } catch (GpuException e) {
      out.accept(String.valueOf(e.getMessage()));
      return false;
    } finally {
      MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private boolean checkAll() throws GpuException, IOException {
    Multiset<Verdict> verdicts = EnumMultiset.create(Verdict.class);
    for (Gpu gpu : probe.list()) {
      out.accept(
          "%s  %s, %s".formatted(gpu.uuid(), gpu.name(), HumanReadable.size(gpu.memoryBytes())));
      verdicts.add(check(gpu));
    }
    out.accept(
        "%s: %s passed, %s failed, %s in use and skipped."
            .formatted(
                HumanReadable.count(verdicts.size(), "GPU"),
                verdicts.count(Verdict.PASSED),
                verdicts.count(Verdict.FAILED),
                verdicts.count(Verdict.SKIPPED)));
    return verdicts.contains(Verdict.PASSED) && !verdicts.contains(Verdict.FAILED);
  }

  /** Checks one GPU while holding its lock, so that no job is disturbed. A busy GPU is skipped. */
  private Verdict check(Gpu gpu) throws IOException {
    try {
      GpuLease lease = GpuLease.take(List.of(gpu), 1, GpuLease.NODE_FOLDER);
      try (lease) {
        probe.check(gpu);
        return compare(gpu);
      }
    } catch (GpuException e) {
      out.accept("  " + e.getMessage());
      return e.isBusy() ? Verdict.SKIPPED : Verdict.FAILED;
    }
  }

  private Verdict compare(Gpu gpu) throws IOException {
    List<String> command = new ArrayList<>(java);
    command.add(GpuComparison.class.getName());
    Optional<Subprocess> child =
        Subprocess.run(command, probe.environmentFor(gpu), COMPARISON_DEADLINE);
    out.accept(
        child
            .map(ended -> ended.output().stripTrailing())
            .orElse(
                "  The comparison did not end within "
                    + HumanReadable.time(COMPARISON_DEADLINE)
                    + "."));
    return child.filter(ended -> ended.status() == 0).isPresent() ? Verdict.PASSED : Verdict.FAILED;
  }
}
