package io.weft.it.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Result;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The kernels' source against the CPU, through the real JCuda binding. No cluster. */
public class KernelsIT {
  @Rule public final StandIn standIn = new StandIn();
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void aStepsGradientsMatchTheCpusAtSizesThatFillNoTile() {
    assertThat(runOnStandIn(GradientComparison.class).lines())
        .hasSize(96)
        .allSatisfy(
            line ->
                assertThat(Double.parseDouble(line.replaceFirst(".*: ", "")))
                    .as(line)
                    .isLessThan(1e-4));
  }

  @Test
  public void passesMatchTheCpusAtSizesThatFillNoTile() {
    assertThat(runOnStandIn(PassComparison.class).lines())
        .hasSize(32)
        .allSatisfy(
            line ->
                assertThat(Double.parseDouble(line.replaceFirst(".*: ", "")))
                    .as(line)
                    .isLessThan(1e-12));
  }

  @Test
  public void theNumberOfCoresDoesNotChangeAGradient() {
    assertThat(runOnStandIn(CoresComparison.class).lines()).containsExactly("0.0", "0.0", "0.0");
  }

  @Test
  public void theBundleChecksANodeThatHasNeitherJavaNorHadoop() throws IOException {
    File bundle = new File(folder.getRoot(), "check.tar.gz");
    run(Map.of(), Build.HOME.resolve("bin/weft-gpu-bundle"), bundle).expect(0);
    File place = folder.newFolder("a place");
    run(Map.of(), "tar", "-xf", bundle, "-C", place).expect(0);
    Map<String, String> node = with(Map.of("STAND_IN_GPUS", "1", "JAVA_HOME", "/nowhere"));

    assertThat(bundle.length()).isLessThan(50_000_000);
    String report = run(node, new File(place, "weft-gpu-check/gpu-check")).expect(0).out();
    assertThat(report).contains(StandIn.uuid(0, 0), "16 GB", "1 GPU: 1 passed");
    assertThat(report.lines().filter(line -> line.endsWith(" ok"))).hasSize(8);
  }

  @Test
  public void gpuCheckTellsEachKindOfBadDevice() {
    Map<String, String> node =
        with(
            Map.of(
                "STAND_IN_GPUS",
                "5",
                "STAND_IN_FAULTS",
                "0:busy,1:failing,2:wrong,3:wrong@1,4:full"));
    node.remove("STAND_IN_LOGS");

    assertThat(run(node, Build.SCRIPT, "gpu-check").expect(1).out())
        .containsSubsequence(
            "Another process uses",
            "CUDA_ERROR_ECC_UNCORRECTABLE",
            "a wrong answer",
            "DIFFERS",
            "Another process has it: cuDevicePrimaryCtxRetain failed with CUDA_ERROR_OUT_OF_MEMORY",
            "0 passed, 3 failed, 2 in use");
  }

  /** Returns what the class's main method prints. */
  private String runOnStandIn(Class<?> main) {
    Path binding = Build.HOME.resolve("gpu-isolation/target/classes/io/weft/gpu/native");
    String classPath =
        System.getProperty("java.class.path")
            + ":"
            + Build.WEFT_JAR.resolveSibling("lib/weft-blas.jar");
    return run(
            standIn.environment(),
            Build.JAVA,
            "-Djava.library.path=" + binding,
            "-Dorg.bytedeco.javacpp.cachedir=" + folder.getRoot(),
            "-cp",
            classPath,
            main.getName())
        .expect(0)
        .out();
  }

  private Map<String, String> with(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(standIn.environment());
    all.putAll(more);
    return all;
  }

  private Result run(Map<String, String> environment, Object... words) {
    try (Child child = new Child(folder.getRoot().toPath(), environment, List.of(words))) {
      return child.result();
    }
  }
}
