package io.weft.simulation.quality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.Assume.assumeTrue;

import com.google.common.collect.Lists;
import io.weft.client.cli.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * The defaults on the public data sets, which are in {@code -Dweft.data=DIR} or else beside the
 * repository.
 */
public class PublicDataTest {
  private static final Path DATA =
      Path.of("../..")
          .resolve(System.getProperty("weft.data", "../shared/data"))
          .toAbsolutePath()
          .normalize();

  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  @Before
  public void needsTheData() {
    assumeTrue("It needs the public data sets. Give -Dweft.data=DIR.", Files.isDirectory(DATA));
  }

  @Test
  public void warehouse() throws IOException {
    Path days = DATA.resolve("warehouse/parquet");
    assertLosses(
        "--input %s/dt=2026-01-0[1-4] --validation %1$s/dt=2026-01-05 --label clicked --weight w"
            .formatted(days),
        0.0570);
  }

  @Test
  public void aChainOfWarehousesDaysIsNearlyAsGoodAsOneJobOverThem() throws IOException {
    String options = " --model logistic --label clicked --weight w";
    Path model = job("--input " + day("1") + options).model();
    for (String day : List.of("2", "3", "4")) {
      model = job("--input " + day(day) + options + " --init-model " + model).model();
    }

    assertThat(lossOnTheLastDay(model))
        .isLessThan(1.02 * lossOnTheLastDay(job("--input " + day("[1-4]") + options).model()));
  }

  @Test
  public void aMinimumCountOfThreeHalvesWarehousesModelAtNoCost() throws IOException {
    String options = "--model logistic --label clicked --weight w --input " + day("[1-4]");
    Path all = job(options).model();
    Path common = job(options + " --min-count 3").model();

    assertThat(Files.size(common.resolve("weights.safetensors")))
        .isLessThan(Files.size(all.resolve("weights.safetensors")) / 2);
    assertThat(lossOnTheLastDay(common)).isLessThan(1.01 * lossOnTheLastDay(all));
  }

  @Test
  public void adult() throws IOException {
    List<String> test =
        Lists.transform(lines("adult/adult.test"), line -> line.replaceFirst("\\.$", ""));
    assertLosses(split(lines("adult/adult.data"), test) + "--no-header --label 15", 0.290);
  }

  @Test
  public void avazu() throws IOException {
    List<String> lines = lines("avazu/train.csv");
    assertLosses(
        split(where(lines, row -> row <= 6469), where(lines, row -> row > 6469)) + "--label click",
        0.438);
  }

  @Test
  public void california() throws IOException {
    List<String> lines = lines("california/housing.csv");
    String options =
        split(where(lines, row -> row % 5 != 0), where(lines, row -> row % 5 == 0))
            + "--model linear --label median_house_value";
    assertThat(job(options).figure("rmse")).isLessThan(63_000);
    assertThat(job(options + " --features plain").figure("rmse"))
        .as("as least squares")
        .isCloseTo(68_400, withinPercentage(0.5));
  }

  @Test
  public void a9aWithOneEightAndSixtyFourWorkers() throws IOException {
    for (int workers : List.of(1, 8, 64)) {
      assertThat(
              job("--model logistic --input %s/a9a/a9a --validation %1$s/a9a/a9a.t --workers %s"
                      .formatted(DATA, workers))
                  .figure("logloss"))
          .as("with %s", workers)
          .isBetween(0.323, 0.3245);
    }
  }

  private static Path day(String number) {
    return DATA.resolve("warehouse/parquet/dt=2026-01-0" + number);
  }

  private double lossOnTheLastDay(Path model) throws IOException {
    return new FileJob(
            folder(), Command.EVALUATE, "--input %s --model-dir %s".formatted(day("5"), model))
        .figure("logloss");
  }

  private void assertLosses(String options, double most) throws IOException {
    assertThat(job("--model logistic " + options).figure("logloss")).isLessThan(most);
    for (String model : List.of("fm", "deepfm")) {
      assertThat(job("--model " + model + " " + options).figure("logloss"))
          .as(model)
          .isLessThan(1.03 * most);
    }
  }

  private static List<String> lines(String name) throws IOException {
    return Files.readAllLines(DATA.resolve(name));
  }

  /** The header, and the rows whose numbers from 1 pass. */
  private static List<String> where(List<String> lines, IntPredicate kept) {
    return IntStream.range(0, lines.size())
        .filter(row -> row == 0 || kept.test(row))
        .mapToObj(lines::get)
        .toList();
  }

  private String split(List<String> training, List<String> test) throws IOException {
    return "--input %s --validation %s "
        .formatted(
            Files.write(folder().resolve("train.csv"), training),
            Files.write(folder().resolve("test.csv"), test));
  }

  private FileJob job(String options) throws IOException {
    return new FileJob(folder(), options);
  }

  private Path folder() {
    return scratch.getRoot().toPath();
  }
}
