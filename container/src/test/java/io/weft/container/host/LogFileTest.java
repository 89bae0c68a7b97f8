package io.weft.container.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** What is quoted from the standard error of a task that died without a report. */
public class LogFileTest {
  private static final String ROUTINE = "2027-01-02 08:00:00,123 INFO  Worker: Read a lane.\n";
  private static final String WARNING = "2027-01-02 08:00:01,456 WARN  Worker: Lost a server.";

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void routineLinesAreLeftOutEvenWhereTheFirstIsCut() throws IOException {
    assertThat(lastErrors(ROUTINE.repeat(2000) + WARNING + "\nSIGSEGV\n" + ROUTINE.repeat(100)))
        .isEqualTo(WARNING + "\nSIGSEGV");
  }

  @Test
  public void theQuoteIsShort() throws IOException {
    assertThat(lastErrors("old\n".repeat(5) + "new\n".repeat(20)).lines())
        .hasSize(20)
        .containsOnly("new");
    assertThat(lastErrors("x".repeat(10_000) + "!")).hasSize(4096).endsWith("!");
  }

  private String lastErrors(String text) throws IOException {
    return new LogFile(Files.writeString(folder.newFile().toPath(), text), 0).lastErrors();
  }
}
