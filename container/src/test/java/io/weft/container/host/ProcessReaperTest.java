package io.weft.container.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.Assume.assumeTrue;

import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

/** Real processes. The mark is random, so it can match none but those that the test starts. */
public class ProcessReaperTest {
  private static final String VARIABLE = "WEFT_REAPER_TEST";

  @Rule public final Timeout neverHang = Timeout.seconds(120);

  private final String value = UUID.randomUUID() + ".*";
  private final String mark = VARIABLE + "=" + value;
  private final List<ProcessHandle> started = new ArrayList<>();

  @Before
  public void needsLinux() {
    assumeTrue("Skipped: needs Linux's /proc", Files.exists(Path.of("/proc/self/environ")));
  }

  @After
  public void endWhatIsLeft() {
    started.forEach(ProcessHandle::destroyForcibly);
  }

  @Test
  public void aMarkedGrandchildInASessionOfItsOwnIsEndedAndNoOtherProcess() throws IOException {
    ProcessHandle marked;
    List<ProcessHandle> others;
    try (ProcessReaper reaper = ProcessReaper.start(mark)) {
      marked = orphan(Map.of(VARIABLE, value));
      others =
          List.of(
              orphan(Map.of()),
              orphan(Map.of(VARIABLE, value + "0")),
              orphan(Map.of("OTHER_" + VARIABLE, value)),
              orphan(Map.of(VARIABLE, value.replace(".*", ""))));
      assertThat(isRunning(marked)).isTrue();
    }
    awaitEnd(marked);
    assertThat(others).allMatch(ProcessReaperTest::isRunning);
  }

  @Test
  public void markedProcessesAreEndedWhenTheOwnerIsKilledOutright() throws IOException {
    ProcessHandle marked = orphan(Map.of(VARIABLE, value));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process owner =
        start(
            new ProcessBuilder(
                java,
                "-Xmx32m",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Owner.class.getName(),
                mark));
    assertThat(owner.inputReader().readLine()).isEqualTo("ready");
    List<ProcessHandle> shells = owner.children().toList();
    assertThat(isRunning(marked)).isTrue();

    owner.toHandle().destroyForcibly();

    awaitEnd(marked);
    assertThat(shells).isNotEmpty().allSatisfy(ProcessReaperTest::awaitEnd);
  }

  /** A process that has left its session, and whose parent has gone. */
  private ProcessHandle orphan(Map<String, String> environment) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder("sh", "-c", "setsid sh -c 'echo $$; exec sleep 300' & read -r _");
    builder.environment().putAll(environment);
    Process parent = start(builder);
    ProcessHandle orphan =
        ProcessHandle.of(Long.parseLong(parent.inputReader().readLine())).orElseThrow();
    started.add(orphan);
    parent.getOutputStream().close();
    parent.onExit().join();
    return orphan;
  }

  private Process start(ProcessBuilder builder) throws IOException {
    Process process = builder.redirectError(ProcessBuilder.Redirect.DISCARD).start();
    started.add(process.toHandle());
    return process;
  }

  private static void awaitEnd(ProcessHandle process) {
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(() -> !isRunning(process));
  }

  /** Java takes a zombie for alive, and not every container's first process reaps orphans. */
  private static boolean isRunning(ProcessHandle process) {
    try {
      return process.isAlive()
          && !Files.readString(Path.of("/proc/" + process.pid() + "/stat")).contains(") Z ");
    } catch (IOException gone) {
      return false;
    }
  }

  /** Stands for an agent: starts a reaper, and never closes it. */
  public static final class Owner {
    public static void main(String[] args) throws IOException {
      ProcessReaper reaper = ProcessReaper.start(args[0]);
      System.out.println("ready");
      System.in.read();
      Reference.reachabilityFence(reaper);
    }
  }
}
