package io.weft.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.Assume.assumeFalse;
import static org.junit.Assume.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class GpuProbeTest {
  private static final Duration AMPLE = Duration.ofMinutes(2);

  @Rule public final TemporaryFolder libraries = new TemporaryFolder();

  @Test
  public void findsTheReportAmongOtherOutput() throws GpuException {
    List<Gpu> gpus = List.of(new Gpu("GPU-a", "Big One", 1L << 36), new Gpu("GPU-b", "", 1));
    String output = "a warning without an end of line" + new ProbeReport(gpus).asLine() + "more";

    assertThat(new GpuProbe(List.of("sh", "-c", "printf %s \"$0\"", output), "", AMPLE).list())
        .isEqualTo(gpus);
  }

  @Test
  public void explainsAMissingDriver() throws IOException {
    assumeTrue(
        "Skipped: JCuda's binding needs Linux", System.getProperty("os.name").equals("Linux"));
    assumeTrue(
        "Skipped: JCuda's binding needs x86-64", System.getProperty("os.arch").equals("amd64"));
    assumeFalse("Skipped: this machine has NVIDIA's driver", hasDriver());
    try (InputStream in = JCudaLibrary.open()) {
      Files.copy(in, libraries.getRoot().toPath().resolve(JCudaLibrary.fileName()));
    }

    assertFails(java(), AMPLE, "The NVIDIA driver cannot be loaded", "libcuda.so.1");
  }

  @Test
  public void passesOnWhyADeviceIsBusyAndTakesHalfAReportForNone() {
    String line = new ProbeReport(List.of(), "It is\nfull.", GpuException.Kind.BUSY).asLine();
    assertThatThrownBy(
            () -> new GpuProbe(List.of("sh", "-c", "printf %s \"$0\"", line), "", AMPLE).list())
        .hasMessage("It is\nfull.")
        .matches(e -> ((GpuException) e).isBusy());
    assertThat(ProbeReport.findIn(line.substring(0, line.length() / 2))).isEmpty();
  }

  @Test
  public void explainsAMissingBinding() {
    assertFails(java(), AMPLE, JCudaLibrary.fileName(), "LD_LIBRARY_PATH");
  }

  @Test
  public void explainsACrash() {
    assertFails(shell("echo last words; kill -9 $$"), AMPLE, "exit status 137", "last words");
  }

  @Test
  public void silenceIsNotAnEmptyList() {
    assertFails(shell("exit 0"), AMPLE, "without an answer");
  }

  @Test
  public void explainsAMissingJava() {
    assertFails(List.of(libraries.getRoot() + "/java"), AMPLE, "Cannot run the GPU probe");
  }

  @Test
  public void endsAChildThatHangs() {
    assertFails(shell("read never"), Duration.ofMillis(100), "within 0.1 s");
    assertThat(ProcessHandle.current().children()).isEmpty();
  }

  private static void assertFails(List<String> command, Duration deadline, String... words) {
    assertThatThrownBy(() -> new GpuProbe(command, "", deadline).list())
        .isInstanceOf(GpuException.class)
        .hasMessageContainingAll(words);
  }

  private static List<String> shell(String script) {
    return List.of("sh", "-c", script);
  }

  private List<String> java() {
    return List.of(
        System.getProperty("java.home") + "/bin/java",
        "-Djava.library.path=" + libraries.getRoot(),
        "-cp",
        System.getProperty("java.class.path"));
  }

  private static boolean hasDriver() {
    try {
      System.loadLibrary("cuda");
      return true;
    } catch (UnsatisfiedLinkError e) {
      return Files.exists(Path.of("/dev/nvidiactl")) || Files.exists(Path.of("/dev/dxg"));
    }
  }
}
