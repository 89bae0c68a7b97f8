package io.weft.container.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.Json;
import io.weft.core.control.ProgramMetrics;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** No report is lost, however the program's appends fall between the agent's reads. */
public class ReportLogTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void twoReportsInARowKeepBothNamesAndHalfALineWaits() throws IOException {
    Path file = folder.getRoot().toPath().resolve("rank-0");
    try (ReportLog log = new ReportLog(file)) {
      assertThat(log.take()).isEmpty();
      String last = line(3, "loss", "0.5");
      Files.writeString(
          file,
          line(1, "loss", "2.0")
              + "no JSON\n"
              + line(1, "bad", "x")
              + line(2, "auc", "NaN")
              + last.substring(0, 9));
      assertThat(log.take())
          .contains(new ProgramMetrics(0, 2L, null, Map.of("loss", "2.0", "auc", "NaN")));
      Files.writeString(file, last.substring(9), StandardOpenOption.APPEND);
      assertThat(log.take()).contains(new ProgramMetrics(0, 3L, null, Map.of("loss", "0.5")));
    }
  }

  @Test
  public void aLargeFileIsRemovedWithoutLosingALateLine() throws IOException {
    Path file = folder.getRoot().toPath().resolve("rank-0");
    try (ReportLog log = new ReportLog(file);
        Writer late = Files.newBufferedWriter(file)) {
      late.append(line(1, "loss", "1.0").repeat(30_000)).flush();
      assertThat(log.take()).isPresent();
      assertThat(file).doesNotExist();
      late.append(line(2, "late", "2.0")).flush();
      Files.writeString(file, line(3, "next", "3.0"));
      assertThat(log.take())
          .contains(new ProgramMetrics(0, 3L, null, Map.of("late", "2.0", "next", "3.0")));
    }
  }

  private static String line(int step, String name, String value) {
    return Json.write(Map.of("step", step, "values", Map.of(name, value))) + "\n";
  }
}
