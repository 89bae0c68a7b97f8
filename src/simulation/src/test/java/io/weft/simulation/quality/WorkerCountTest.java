package io.weft.simulation.quality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.weft.core.status.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * The number of workers does not change the model's quality, on columns that all measure one thing.
 */
public class WorkerCountTest {
  private static final int COLUMNS = 1000;

  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  @Test
  public void oneEightAndSixtyFourWorkersAgree() throws IOException {
    String options =
        "--model linear "
            + Tables.trainAndTest(
                folder(), Tables.wideHeader(COLUMNS), 8000, WorkerCountTest::correlated);
    Summary one = job(options + "--workers 1").succeeds();
    double error = (Double) one.validation().get("rmse");
    assertThat(error).isLessThan(0.531);
    assertThat(one.training().constant().get("rmse").doubleValue())
        .isCloseTo(Math.sqrt(1.25), withinPercentage(5));
    assertThat(job(options + "--workers 8").succeeds().modelSha256()).isEqualTo(one.modelSha256());
    assertThat(job(options + "--workers 64").figure("rmse")).isCloseTo(error, withinPercentage(1));
  }

  /** A lone worker's sum over all lanes would be too large, so it sends several. */
  @Test
  public void rowsThatShareNoKeysGiveOneModelOnAnyWorkers() throws IOException {
    List<String> rows =
        IntStream.range(0, 640)
            .mapToObj(
                row ->
                    row % 2
                        + IntStream.range(20 * row, 20 * row + 20)
                            .mapToObj(index -> " " + index + ":1")
                            .collect(Collectors.joining()))
            .toList();
    String options =
        "--model fm --param factors=256 --epochs 2 --batch-size 640 --input "
            + Files.write(folder().resolve("rows.txt"), rows).toUri();
    assertThat(job(options + " --workers 1").succeeds().modelSha256())
        .isEqualTo(job(options + " --workers 4").succeeds().modelSha256());
  }

  @Test
  public void aJobThatDivergesFailsAndPublishesNothing() throws IOException {
    String options =
        "--model linear --epochs 2 --learning-rate 20 "
            + Tables.trainAndTest(
                folder(), Tables.wideHeader(COLUMNS), 400, WorkerCountTest::correlated);
    assertThat(job(options).scenario().fails())
        .startsWith("Training diverged: its loss is ")
        .contains("Lower --learning-rate");
  }

  private static List<?> correlated(Random random) {
    double hidden = random.nextGaussian();
    return IntStream.rangeClosed(0, COLUMNS)
        .mapToObj(i -> Tables.rounded(hidden + random.nextGaussian() * (i == 0 ? 0.5 : 1)))
        .toList();
  }

  private FileJob job(String options) throws IOException {
    return new FileJob(folder(), options);
  }

  private Path folder() {
    return scratch.getRoot().toPath();
  }
}
