package io.weft.simulation.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.Test;

/**
 * Random histories of faults, over every kind of job. {@code -Dweft.histories=N} runs N seeds, from
 * {@code -Dweft.firstSeed} or 1. {@code -Dweft.seed=N} replays one, and writes its whole trace
 * under {@code target/}.
 */
public class SimulationTest {
  /**
   * With fewer, a rare situation may be missed by chance, so coverage is printed and not checked.
   */
  private static final int USUAL_HISTORIES = 400 * RandomHistory.KINDS.size();

  private static final int TRACES_KEPT = 20;
  private static final int QUOTED_LINES = 60;
  private static final Long REPLAYED = Long.getLong("weft.seed");

  @Test
  public void everyHistoryKeepsThePromises() throws IOException {
    long first = REPLAYED != null ? REPLAYED : Long.getLong("weft.firstSeed", 1);
    int histories = REPLAYED != null ? 1 : Integer.getInteger("weft.histories", USUAL_HISTORIES);
    Map<String, Coverage> byKind = new TreeMap<>();
    List<String> failures = new ArrayList<>();
    AssertionError firstFailure = null;
    for (long seed = first; seed < first + histories; seed++) {
      RandomHistory history = new RandomHistory(seed);
      String kind = history.job.getClass().getSimpleName();
      try {
        byKind.computeIfAbsent(kind, name -> new Coverage()).run(history);
        if (REPLAYED != null) {
          save(history, seed);
        }
      } catch (AssertionError | RuntimeException e) {
        String failure =
            "Seed %s, %s: %s".formatted(seed, kind, Ascii.truncate(e.toString(), 300, "..."));
        System.out.println(failure);
        failures.add(failure);
        if (failures.size() <= TRACES_KEPT) {
          AssertionError explained = explain(history, seed, e);
          firstFailure = firstFailure == null ? explained : firstFailure;
        }
      }
    }
    byKind.forEach((kind, coverage) -> System.out.println(kind + ": " + coverage));
    if (!failures.isEmpty()) {
      throw new AssertionError(
          "%s of %s histories failed. Replay one with -Dweft.seed.%n%s"
              .formatted(failures.size(), histories, String.join("\n", failures)),
          firstFailure);
    }
    if (histories >= USUAL_HISTORIES) {
      byKind.forEach(
          (kind, coverage) -> assertThat(coverage.gaps()).as("too rare for " + kind).isEmpty());
    } else {
      System.out.println("Coverage is checked only from " + USUAL_HISTORIES + " histories on.");
    }
  }

  @Test
  public void aSeedReplaysExactly() {
    for (long seed = 1; seed <= 10 * RandomHistory.KINDS.size(); seed++) {
      assertThat(trace(seed)).as("seed " + seed).isEqualTo(trace(seed));
    }
  }

  private static List<String> trace(long seed) {
    RandomHistory history = new RandomHistory(seed);
    history.run(summary -> {});
    return history.cluster.trace.lines();
  }

  private static AssertionError explain(RandomHistory history, long seed, Throwable cause)
      throws IOException {
    List<String> lines = history.cluster.trace.lines();
    String end =
        String.join("\n", lines.subList(Math.max(0, lines.size() - QUOTED_LINES), lines.size()));
    return new AssertionError(
        "The trace of seed %s is in %s. It ends:%n%s".formatted(seed, save(history, seed), end),
        cause);
  }

  private static Path save(RandomHistory history, long seed) throws IOException {
    Path folder = Files.createDirectories(Path.of("target").toAbsolutePath());
    return Files.write(folder.resolve("history-" + seed + ".txt"), history.cluster.trace.lines());
  }
}
