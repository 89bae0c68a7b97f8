package io.weft.container.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.Assume.assumeTrue;

import io.weft.core.jvm.ProcFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** What the agent reads from a task's output: why it died, and its answer to a signal. */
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

  @Test
  public void aStoppedProcessAnswersASignalOnceItIsContinued() throws Exception {
    assumeTrue("Skipped: needs Linux's /proc", Files.exists(Path.of("/proc/self/status")));
    Path path = Files.writeString(folder.newFile().toPath(), "earlier\n");
    LogFile log = new LogFile(path, 0);
    Process process =
        new ProcessBuilder("sh", "-c", "trap 'echo stacks; exit' USR2; echo ready; kill -s STOP $$")
            .redirectOutput(log.appending())
            .start();
    try {
      await().atMost(1, TimeUnit.MINUTES).until(() -> ProcFiles.isStopped(process.toHandle()));
      CompletableFuture<String> answer = new CompletableFuture<>();

      // The answer is read on the given thread, which here lets the process finish first.
      log.readAnswerTo(
          List.of("USR2", "CONT"),
          List.of(process.toHandle()),
          read -> process.onExit().thenRun(read).join(),
          answer::complete);

      assertThat(answer.get(1, TimeUnit.MINUTES)).isEqualTo("stacks\n");
    } finally {
      process.destroyForcibly();
    }
  }

  private String lastErrors(String text) throws IOException {
    return new LogFile(Files.writeString(folder.newFile().toPath(), text), 0).lastErrors();
  }
}
