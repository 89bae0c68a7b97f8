package io.weft.simulation.quality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.weft.client.cli.Command;
import io.weft.core.SplitMix64;
import io.weft.core.status.JobEvent;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.SavedModel;
import io.weft.ps.table.SnapshotReader;
import io.weft.simulation.scenario.Scenario;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Jobs that each go on from the model of the one before. */
public class ChainTest {
  private static final long FRESH_IDS = 1_000_000;

  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  @Test
  public void withEverNewIdsExpiryHoldsTheSizeLevel() throws IOException {
    List<Long> sizes = new ArrayList<>();
    Path model = null;
    for (int day = 1; day <= 10; day++) {
      long first = day * FRESH_IDS;
      // An id of two rows gets weights, and one of a single row stays pending.
      Path rows =
          libsvm(600, row -> "1:1 %s:1 %s:1".formatted(first + row / 2, first + 1000 + row));
      model =
          job(
                  "--input %s --epochs 2 --min-count 2 --expire-after 3 --servers %s"
                      .formatted(rows, 1 + day % 3),
                  model)
              .model();
      assertThat(keysOf(model))
          .hasSize(1 + 300 * Math.min(day, 3))
          .contains(1L, first)
          .doesNotContain(first - 3 * FRESH_IDS);
      assertThat(cardOf(model).state().pendingKeys()).isEqualTo(600L * Math.min(day, 3));
      sizes.add(FileUtils.sizeOfDirectory(model.toFile()));
    }

    assertThat(sizes.get(9)).isCloseTo(sizes.get(3), withinPercentage(5));
    assertThat(cardOf(model).jobs()).isEqualTo(10);
  }

  @Test
  public void aRowCountsOnceInAnyNumberOfEpochsAndTheCountsAddUpOverJobs() throws IOException {
    // Key 2 has three rows, key 3 has two, and key 4 has one.
    Path rows =
        libsvm(
            64,
            row ->
                "1:1"
                    + (row < 3 ? " 2:1" : "")
                    + (row >= 62 ? " 3:1" : "")
                    + (row == 30 ? " 4:1" : ""));
    for (String mode : List.of("sync", "async")) {
      String options = "--input %s --epochs 5 --min-count 3 --mode %s".formatted(rows, mode);
      Path first = job(options, null).model();
      Path second = job(options + " --servers 2", first).model();

      assertThat(keysOf(first)).containsExactly(1L, 2L);
      assertThat(keysOf(second)).containsExactly(1L, 2L, 3L);
      assertThat(keysOf(job(options, second).model())).containsExactly(1L, 2L, 3L, 4L);
    }
  }

  @Test
  public void agesAreKeptAlsoByJobsThatDropNothing() throws IOException {
    Path model = job("--epochs 1 --input " + libsvm(64, row -> "1:1 2:1 3:1"), null).model();
    model = job("--epochs 1 --input " + libsvm(64, row -> "1:1 2:1"), model).model();
    String today = "--epochs 1 --input " + libsvm(64, row -> "1:1");

    assertThat(keysOf(job(today + " --expire-after 3", model).model())).containsExactly(1L, 2L, 3L);
    assertThat(keysOf(job(today + " --expire-after 2", model).model())).containsExactly(1L, 2L);
    assertThat(keysOf(job(today + " --expire-after 1", model).model())).containsExactly(1L);
  }

  @Test
  public void validationSeesTheModelWithoutItsExpiredKeys() throws IOException {
    Path old = libsvm(400, row -> (2 + row % 2) + ":1");
    FileJob today =
        job(
            "--epochs 1 --expire-after 1 --validation %s --input %s"
                .formatted(old, libsvm(64, row -> "1:1")),
            job("--input " + old, null).model());

    assertThat(today.figure("auc")).isEqualTo(0.5);
    assertThat(today.figure("logloss")).isEqualTo(evaluate(today.model(), old).figure("logloss"));
  }

  @Test
  public void countsAndAgesRepeatExactlyWhateverDies() throws IOException {
    IntFunction<Path> day =
        number ->
            libsvm(
                3000,
                row ->
                    "%s:1 %s:1"
                        .formatted(
                            row % 40,
                            100
                                + (long)
                                    Math.pow(
                                        5000,
                                        new Random(SplitMix64.mix(row + 3000L * number))
                                            .nextDouble())));
    String options =
        "--model fm --epochs 2 --batch-size 16 --lanes 8 --min-count 3 --expire-after 2"
            + " --checkpoint-every 100ms --max-restarts 100 --input ";
    Path yesterday = job(options + day.apply(2), job(options + day.apply(1), null).model()).model();
    FileJob alone = job(options + day.apply(3) + " --workers 1", yesterday);
    FileJob disturbed = job(options + day.apply(3) + " --workers 3 --servers 3", yesterday);

    Scenario scenario = disturbed.scenario();
    scenario.await(() -> true);
    for (String task : List.of("worker-0", "server-1", "worker-2", "server-0", "worker-1")) {
      scenario.awaitProgress();
      scenario.crashAndAwait(task);
    }

    assertThat(disturbed.succeeds().modelSha256()).isEqualTo(alone.succeeds().modelSha256());
    assertThat(scenario.messages(JobEvent.Type.RESTORE))
        .anyMatch(message -> message.startsWith("Rolled back"));
    // The next job shows that the states agree too.
    assertThat(job(options + day.apply(4), disturbed.model()).succeeds().modelSha256())
        .isEqualTo(job(options + day.apply(4), alone.model()).succeeds().modelSha256());
  }

  @Test
  public void theThirtiethJobStillFollowsAChange() throws IOException {
    for (String optimizer : List.of("adagrad", "ftrl", "adam")) {
      String options = "--label y --lanes 2 --optimizer " + optimizer + " --input ";
      Path model = null;
      for (int day = 1; day < 30; day++) {
        model = job(options + sites(day, 1) + " --epochs 2", model).model();
      }
      Path changed = sites(30, -1);
      Path test = sites(31, -1);

      double before = evaluate(model, test).figure("logloss");
      double after = evaluate(job(options + changed, model).model(), test).figure("logloss");
      double afresh = evaluate(job(options + changed, null).model(), test).figure("logloss");

      assertThat(before).isGreaterThan(1.5 * afresh);
      assertThat(after - afresh).as(optimizer).isLessThan(0.1 * (before - afresh));
    }
  }

  @Test
  public void aNewColumnIsGainedAndOneThatWasLeftOutStaysOut() throws IOException {
    Function<Random, List<?>> row =
        random -> {
          int site = random.nextInt(4);
          double bid = Tables.rounded(random.nextGaussian());
          int y = Tables.flip(random, site - 1.5 + 2 * bid);
          return List.of(y, "s" + site, y, bid);
        };
    Path old =
        Tables.write(
            folder().resolve("old.csv"),
            "y,site,leak",
            2000,
            1,
            row.andThen(cells -> cells.subList(0, 3)));
    Path wider = Tables.write(folder().resolve("wider.csv"), "y,site,leak,bid", 2000, 2, row);
    Path test = Tables.write(folder().resolve("test.csv"), "y,site,leak,bid", 2000, 3, row);
    for (String name : List.of("logistic", "deepfm")) {
      Path first =
          job("--model %s --input %s --label y --ignore leak".formatted(name, old), null).model();

      FileJob second = job("--input " + wider, first);

      assertThat(second.notes())
          .anyMatch(
              note ->
                  note.contains("the features of 1 column")
                      && note.contains("the optimizer's state")
                      && note.endsWith("It gains 1 column: bid."));
      assertThat(cardOf(second.model()).importance()).containsOnlyKeys("site", "bid");
      assertThat(cardOf(second.model()).importance().get("bid")).isBetween(0.55, 0.8);
      assertThat(evaluate(second.model(), test).figure("logloss")).as(name).isBetween(0.4, 0.48);
      assertThat(cardOf(job("--epochs 1 --input " + wider, second.model()).model()).importance())
          .containsOnlyKeys("site", "bid");
    }
  }

  @Test
  public void aLayerThatGrowsKeepsItsStateOnAnyServersAndADayMayHaveOneClass() throws IOException {
    Path old =
        Tables.write(
            folder().resolve("old.csv"),
            "y,site",
            2000,
            1,
            random -> List.of(random.nextBoolean() ? "yes" : "no", "s" + random.nextInt(4)));
    Path wider =
        Tables.write(
            folder().resolve("wider.csv"),
            "y,site,ad",
            32,
            2,
            random -> List.of("no", "s" + random.nextInt(4), "a" + random.nextInt(4)));
    Path first = job("--model deepfm --label y --servers 3 --input " + old, null).model();
    List<Float> before = squaresOf(first, "layer1:adam", 3);

    for (int servers : new int[] {1, 3}) {
      Path second =
          job("--epochs 1 --lanes 2 --servers %s --input %s".formatted(servers, wider), first)
              .model();

      List<Float> after = squaresOf(second, "layer1:adam", servers);
      assertThat(after).hasSize(2 * before.size());
      for (int i = 0; i < before.size(); i++) {
        assertThat(after.get(i)).isGreaterThanOrEqualTo(0.99f * before.get(i));
      }
    }
  }

  @Test
  public void aKeyThatAJobWithoutMinCountAdmitsIsNoLongerPending() throws IOException {
    Path first =
        job("--min-count 3 --input " + libsvm(100, row -> "1:1 %s:1".formatted(2 + row)), null)
            .model();

    Path second = job("--input " + libsvm(40, row -> "1:1 %s:1".formatted(2 + row)), first).model();

    assertThat(keysOf(second)).hasSize(1 + 40);
    assertThat(cardOf(second).state().pendingKeys()).isEqualTo(100 - 40);
  }

  @Test
  public void theWeightsColumnOutlastsADayWithoutItAndNoFeatureCanBeIgnored() throws IOException {
    Path weighted =
        Tables.write(
            folder().resolve("weighted.csv"),
            "y,site,w",
            200,
            1,
            random -> List.of(random.nextInt(2), "s" + random.nextInt(4), 2));
    Path first = job("--label y --weight w --input " + weighted, null).model();

    Path second = job("--input " + sites(2, 1), first).model();

    assertThat(cardOf(second).schema().weight()).isEqualTo("w");
    assertThatThrownBy(() -> job("--ignore site --input " + weighted, second))
        .hasMessageContaining("--init-model keeps its features");
  }

  @Test
  public void aModelWithoutItsStateOrWithAnotherOptimizersGoesOnFromItsWeights()
      throws IOException {
    Path rows = libsvm(400, row -> (2 + row % 2) + ":1");
    Path model = job("--input " + rows, null).model();
    String still =
        "--epochs 1 --learning-rate 1e-9 --l2 0 --input %s --validation %1$s".formatted(rows);
    double loss = evaluate(model, rows).figure("logloss");

    FileJob other = job(still + " --optimizer adam", model);
    assertThat(other.notes()).anyMatch(note -> note.contains("another --optimizer"));
    assertThat(other.figure("logloss")).isEqualTo(loss);

    Files.delete(model.resolve("state-1-of-1"));
    FileJob bare = job(still, model);
    assertThat(bare.notes()).anyMatch(note -> note.contains("no saved state"));
    assertThat(bare.figure("logloss")).isEqualTo(loss);
  }

  /** Rows whose labels are 0 and 1 in turn. */
  private Path libsvm(int rows, IntFunction<String> features) {
    try {
      return Files.write(
          scratch.newFile().toPath(),
          IntStream.range(0, rows).mapToObj(row -> row % 2 + " " + features.apply(row)).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Rows of ten sites, whose effects have this sign. */
  private Path sites(int day, int sign) throws IOException {
    return Tables.write(
        folder().resolve("day-" + day + ".csv"),
        "y,site",
        2000,
        day,
        random -> {
          int site = random.nextInt(10);
          return List.of(Tables.flip(random, sign * (site - 4.5) / 3), "s" + site);
        });
  }

  private FileJob job(String options, Path from) throws IOException {
    return new FileJob(
        folder(),
        options
            + (from != null
                ? " --init-model " + from
                : options.contains("--model ") ? "" : " --model logistic"));
  }

  private FileJob evaluate(Path model, Path rows) throws IOException {
    return new FileJob(
        folder(), Command.EVALUATE, "--model-dir %s --input %s".formatted(model, rows));
  }

  private static ModelCard cardOf(Path model) throws IOException {
    return SavedModel.open(model, () -> {}).card();
  }

  /** Adam's second moments of a dense table. */
  private static List<Float> squaresOf(Path model, String table, int files) throws IOException {
    List<Float> squares = new ArrayList<>();
    for (int file = 1; file <= files; file++) {
      try (InputStream in =
          Files.newInputStream(model.resolve("state-%s-of-%s".formatted(file, files)))) {
        SnapshotReader.read(
            in,
            () -> {},
            (place, header) ->
                chunk -> {
                  for (int i = 0; header.name().equals(table) && i < chunk.count(); i++) {
                    squares.add(chunk.floats().get(chunk.count() + i));
                  }
                });
      }
    }
    assertThat(squares).anyMatch(square -> square > 0);
    return squares;
  }

  /** The keys are the first tensor of the file. */
  private static List<Long> keysOf(Path model) throws IOException {
    ByteBuffer file =
        ByteBuffer.wrap(Files.readAllBytes(model.resolve("weights.safetensors")))
            .order(ByteOrder.LITTLE_ENDIAN);
    file.position(Long.BYTES + (int) file.getLong());
    return Stream.generate(file::getLong).limit(cardOf(model).keys().get("weights")).toList();
  }

  private Path folder() {
    return scratch.getRoot().toPath();
  }
}
