package io.weft.simulation.quality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.weft.engine.Scorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * Small inputs that release 0.1.0 got wrong, each of which stands for a kind of fault. A figure may
 * be 1% short.
 */
public class CasesTest {
  private static final Path CASES = Path.of("src/test/resources/cases").toAbsolutePath();

  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  @Test
  public void libSvmValuesOfAnySizeAreLearned() throws IOException {
    FileJob job = logistic("unscaled-libsvm/train.libsvm", "unscaled-libsvm/test.libsvm", "");
    assertThat(job.figure("logloss")).isLessThan(0.4205 * 1.01);
    assertThat(job.figure("auc")).isGreaterThan(0.888 * 0.99);
  }

  @Test
  public void declaredStringsThatLookLikeNumbersAreCategories() throws IOException {
    assertThat(
            logistic(
                    "parquet-string-ids/train.parquet",
                    "parquet-string-ids/test.parquet",
                    "--label y")
                .figure("auc"))
        .isGreaterThan(0.897 * 0.99);
  }

  @Test
  public void numbersThatAFloatCannotTellApartAreLearned() throws IOException {
    for (String features : List.of("auto", "plain")) {
      assertThat(
              logistic(
                      "float32-timestamps/train.csv",
                      "float32-timestamps/test.csv",
                      "--label y --features " + features)
                  .figure("auc"))
          .isGreaterThan(0.99);
    }
    assertThat(
            logistic(
                    "float32-timestamps/day.parquet", "float32-timestamps/day.parquet", "--label y")
                .figure("auc"))
        .isGreaterThan(0.99);
  }

  @Test
  public void oneOutlierDoesNotSpoilItsColumn() throws IOException {
    assertThat(logistic("one-outlier/train.csv", "one-outlier/test.csv", "--label y").figure("auc"))
        .isGreaterThan(0.904 * 0.99);
  }

  @Test
  public void aDeclaredNaIsNoNullAndTheTrainingLossIsAWeightedMean() throws IOException {
    FileJob job =
        logistic(
            "na-and-weight/train.parquet",
            "na-and-weight/train.parquet",
            "--label clicked --weight w");
    assertThat(job.figure("auc")).isGreaterThan(0.875 * 0.99);
    assertThat(Iterables.getLast(job.succeeds().training().lossPerEpoch()))
        .isCloseTo(job.figure("logloss"), withinPercentage(2));
  }

  @Test
  public void classesAreSpelledAsTheyWereWritten() throws IOException {
    Path rows = CASES.resolve("class-labels/train.csv");
    Scorer scorer = Scorer.load(job("--model softmax --label label --input " + rows).model());
    assertThat(scorer.valueNames())
        .hasSize(13)
        .containsExactlyInAnyOrderElementsOf(
            Files.readAllLines(rows).stream()
                .skip(1)
                .map(line -> line.replaceFirst(".*,", "probability_"))
                .toList());
  }

  @Test
  public void everyRowIsRead() throws IOException {
    assertThat(rowsOf("logistic --label y", "added-column")).isEqualTo(200);
    assertThat(rowsOf("logistic --label y", "zstd-text")).isEqualTo(300);
    assertThat(
            rowsOf(
                "linear --format csv --no-header --delimiter :: --label 3",
                "double-colon/ratings.dat"))
        .isEqualTo(200);
  }

  @Test
  public void anotherToolsFormatIsRefusedByItsName() {
    assertThatThrownBy(() -> rowsOf("logistic", "other-format/a.vw"))
        .hasMessageContaining("Vowpal Wabbit");
  }

  @Test
  public void twentyThousandColumnsDoNotOverwhelmAFactorizationMachine() throws IOException {
    int columns = 20_000;
    Path wide =
        Tables.write(
            folder().resolve("wide.csv"),
            Tables.wideHeader(columns),
            300,
            1,
            random -> {
              List<Double> cells = random.doubles(columns).map(Tables::rounded).boxed().toList();
              return Lists.<Object>asList(cells.get(0) > 0.5 ? 1 : 0, cells.toArray());
            });
    assertThat(
            job("--model fm --epochs 1 --label y --input " + wide)
                .succeeds()
                .training()
                .lossPerEpoch()
                .get(0))
        .isLessThan(1);
  }

  private long rowsOf(String options, String input) throws IOException {
    return job("--epochs 1 --model " + options + " --input " + CASES.resolve(input))
        .succeeds()
        .rowsPerEpoch()
        .get(0);
  }

  private FileJob logistic(String training, String validation, String more) throws IOException {
    return job(
        "--model logistic --input %s --validation %s %s"
            .formatted(CASES.resolve(training), CASES.resolve(validation), more));
  }

  private FileJob job(String options) throws IOException {
    return new FileJob(folder(), options);
  }

  private Path folder() {
    return scratch.getRoot().toPath();
  }
}
