package io.weft.simulation.quality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.engine.Scorer;
import io.weft.engine.model.Prediction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** A trained model, scored in batches and from many threads. */
public class ScorerTest {
  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  @Test
  public void batchesAndThreadsGiveWhatSingleRowsDo() throws Exception {
    Path folder = scratch.getRoot().toPath();
    Path rows =
        Tables.write(
            folder.resolve("rows.csv"),
            "y,site,x",
            1000,
            1,
            random -> List.of(random.nextInt(2), "s" + random.nextInt(50), random.nextGaussian()));
    Scorer scorer =
        Scorer.load(new FileJob(folder, "--model fm --label y --input " + rows).model());
    List<Map<String, Object>> cells =
        IntStream.range(0, 2500)
            .mapToObj(i -> Map.<String, Object>of("site", "s" + i % 60, "x", i / 1000.0))
            .toList();
    List<Prediction> alone = cells.stream().map(scorer::score).toList();

    assertThat(scorer.score(cells)).isEqualTo(alone);
    assertThat(scorer.score(List.of())).isEmpty();
    assertThatThrownBy(() -> scorer.score(List.of(cells.get(0), Map.of("site", "s1"))))
        .hasMessageContaining("no column x");

    // More threads than the scorer has slots.
    int threads = 8 * Runtime.getRuntime().availableProcessors();
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      for (Future<List<Prediction>> each :
          pool.invokeAll(
              Collections.<Callable<List<Prediction>>>nCopies(
                  threads, () -> cells.stream().map(scorer::score).toList()))) {
        assertThat(each.get()).isEqualTo(alone);
      }
    } finally {
      pool.shutdownNow();
    }
  }

  @Test
  public void libSvmRowsMayComeInAnyOrderOfIndices() throws IOException {
    Path folder = scratch.getRoot().toPath();
    Path rows = Files.writeString(folder.resolve("rows"), "1 1:2 5:1\n0 2:1 5:1\n".repeat(50));
    Scorer scorer = Scorer.load(new FileJob(folder, "--model logistic --input " + rows).model());

    assertThat(scorer.score(new long[][] {{5, 9, 1}, {2}}, new float[][] {{1, Float.NaN, 2}, {1}}))
        .containsExactly(
            scorer.score(new long[] {1, 5}, new float[] {2, 1}),
            scorer.score(new long[] {2}, new float[] {1}));
    assertThatThrownBy(() -> scorer.score(new long[] {5, 1, 5}, new float[3]))
        .hasMessage("Index 5 is negative or repeated.");
    assertThatThrownBy(() -> scorer.score(new long[] {-1}, new float[1]))
        .hasMessage("Index -1 is negative or repeated.");
  }
}
