package io.weft.simulation.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.Test;

/**
 * Random histories of faults. {@code -Dweft.histories=N} runs the seeds from 1 to N, and {@code
 * -Dweft.seed=N} replays one and writes its whole trace under {@code target/}.
 */
public class SimulationTest {
  private static final int USUAL_HISTORIES = 2000;
  private static final int QUOTED_LINES = 60;
  private static final Long REPLAYED = Long.getLong("weft.seed");

  @Test
  public void everyHistoryKeepsThePromises() throws IOException {
    if (REPLAYED != null) {
      RandomHistory history = new RandomHistory(REPLAYED);
      run(history, REPLAYED);
      save(history, REPLAYED);
      return;
    }
    int histories = Integer.getInteger("weft.histories", USUAL_HISTORIES);
    Coverage coverage = new Coverage();
    for (long seed = 1; seed <= histories; seed++) {
      RandomHistory history = new RandomHistory(seed);
      coverage.watch(history.cluster);
      coverage.add(history, run(history, seed));
    }
    System.out.println(coverage);
    if (histories >= USUAL_HISTORIES) {
      coverage.check();
    }
  }

  @Test
  public void aSeedReplaysExactly() throws IOException {
    for (long seed = 1; REPLAYED == null && seed <= 40; seed++) {
      RandomHistory first = new RandomHistory(seed);
      RandomHistory second = new RandomHistory(seed);
      run(first, seed);
      run(second, seed);
      assertThat(second.cluster.trace.lines())
          .as("seed " + seed)
          .isEqualTo(first.cluster.trace.lines());
    }
  }

  private static Summary run(RandomHistory history, long seed) throws IOException {
    try {
      return history.run();
    } catch (AssertionError | RuntimeException e) {
      List<String> lines = history.cluster.trace.lines();
      throw new AssertionError(
          "Seed %s: %s%nReplay it with -Dweft.seed=%s. The whole trace is in %s; it ends:%n%s"
              .formatted(
                  seed,
                  e.getMessage(),
                  seed,
                  save(history, seed),
                  String.join(
                      "\n", lines.subList(Math.max(0, lines.size() - QUOTED_LINES), lines.size()))),
          e);
    }
  }

  private static Path save(RandomHistory history, long seed) throws IOException {
    Path folder = Files.createDirectories(Path.of("target").toAbsolutePath());
    return Files.write(folder.resolve("history-" + seed + ".txt"), history.cluster.trace.lines());
  }
}
