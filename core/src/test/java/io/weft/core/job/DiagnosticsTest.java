package io.weft.core.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.Test;

public class DiagnosticsTest {
  @Test
  public void theCauseAndTheOutputFolderFitIn4Kilobytes() {
    String text = Diagnostics.of("The cause.\n" + "é😀".repeat(5000), "hdfs://nn/out");

    assertThat(text.getBytes(UTF_8).length).isBetween(4000, 4096);
    assertThat(text).startsWith("The cause.\n").doesNotContain("?");
    assertThat(new String(text.getBytes(UTF_8), UTF_8)).isEqualTo(text);
    assertThat(Diagnostics.outputIn(text)).contains("hdfs://nn/out");
  }

  @Test
  public void aCrashIsOneLineWithoutTheServersStack() {
    String line =
        Diagnostics.crashLine(new IOException("Name node is in safe mode.\n\tat a.B.c(B.java:1)"));

    assertThat(Diagnostics.crashIn("\tat x.Y.z\n" + line + "\n\nFor more"))
        .contains("Name node is in safe mode.");
  }
}
