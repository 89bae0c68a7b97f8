package io.weft.simulation.quality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.base.Splitter;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import io.weft.engine.Scorer;
import io.weft.simulation.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * A job with validation rows stops when it no longer improves and publishes its best epoch,
 * whatever dies.
 */
public class EarlyStoppingTest {
  private static final int HISTORIES = 30;

  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  private String options;

  /** The ids say nothing, so the model soon gets worse on new rows. */
  @Before
  public void writeRows() throws IOException {
    options =
        "--model logistic --checkpoints-kept 1 --checkpoint-every 300ms --max-restarts 100 "
            + Tables.trainAndTest(
                folder(),
                "y,x,id",
                600,
                random -> {
                  double x = random.nextGaussian();
                  return List.of(
                      Tables.flip(random, x), Tables.rounded(x), "u" + random.nextInt(250));
                });
  }

  @Test
  public void itPublishesTheBestEpochAndKeepsItsCheckpoint() throws IOException {
    FileJob job = job(options);
    Summary summary = job.succeeds();
    List<Double> losses = summary.training().validationPerEpoch();
    int best = summary.training().bestEpoch();
    assertThat(losses).hasSize(best + 3).hasSameSizeAs(summary.rowsPerEpoch());
    assertThat(losses.get(best - 1))
        .isEqualTo(Collections.min(losses))
        .isCloseTo(job.figure("logloss"), within(1e-6));
    assertThat(job.scenario().cluster.hdfs.checkpoints)
        .extracting(saved -> saved.position.scores().size())
        .containsExactly(best, best + 3);
    assertThat(summary.phases())
        .containsKeys(
            "starting", "reading the input", "training", "validating", "writing the model");
    Scorer scorer = Scorer.load(job.model());
    double published =
        Files.readAllLines(folder().resolve("test.csv")).stream()
            .skip(1)
            .map(Splitter.on(',')::splitToList)
            .mapToDouble(
                cells -> {
                  double probability =
                      scorer.score(Map.of("x", cells.get(1), "id", cells.get(2))).value();
                  return -Math.log(cells.get(0).equals("1") ? probability : 1 - probability);
                })
            .average()
            .orElseThrow();
    assertThat(published).isCloseTo(losses.get(best - 1), within(1e-6));
  }

  @Test
  public void theRateDoesNotDependOnWhenItStops() throws IOException {
    List<Double> soon = job(options + "--patience 1").succeeds().training().validationPerEpoch();
    assertThat(job(options + "--patience 6").succeeds().training().validationPerEpoch())
        .hasSizeGreaterThan(soon.size())
        .startsWith(soon.toArray(Double[]::new));
  }

  @Test
  public void itEndsAtItsMostEpochs() throws IOException {
    assertThat(job(options + "--patience 10 --epochs 2").succeeds().training().validationPerEpoch())
        .hasSize(2);
  }

  @Test
  public void asyncModeAndAQuorumAlsoStopAtTheEndsOfEpochs() throws IOException {
    for (String mode : List.of("--mode async", "--quorum 0.5", "--quorum 0.9")) {
      Summary summary = job(options + "--workers 3 --servers 2 " + mode).succeeds();
      assertThat(summary.rowsPerEpoch())
          .as(mode)
          .containsOnly(600L)
          .hasSameSizeAs(summary.training().validationPerEpoch())
          .hasSizeLessThan(50);
    }
  }

  @Test
  public void itRepeatsExactlyWhateverDies() throws IOException {
    Summary calm = job(options + "--workers 1").succeeds();
    Set<String> killedWhile = new HashSet<>();
    for (int seed = 0; seed < HISTORIES; seed++) {
      Scenario scenario = job(options + "--workers 3 --servers 2").scenario();
      Random random = new Random(new SplittableRandom(seed).nextLong());
      for (int fault = 0; fault < 4; fault++) {
        String moment =
            List.of("training", "validating", "writing the model")
                .get(fault == 3 ? 2 : random.nextInt(2));
        scenario.cluster.runUntil(() -> hasEnded(scenario) || isRunning(scenario, moment));
        scenario.pass(moment.equals("writing the model") ? 0 : random.nextInt(80));
        if (!hasEnded(scenario) && scenario.cluster.status() != null) {
          killedWhile.add(scenario.cluster.status().activity());
          kill(
              scenario,
              List.of("worker-0", "worker-2", "server-0", "server-1", "master")
                  .get(random.nextInt(5)));
          scenario.pass(random.nextInt(3000));
        }
      }
      Summary summary = scenario.succeeds();
      assertThat(summary.modelSha256()).as("seed %s", seed).isEqualTo(calm.modelSha256());
      assertThat(summary.training().validationPerEpoch())
          .as("seed %s", seed)
          .isEqualTo(calm.training().validationPerEpoch());
    }
    assertThat(killedWhile).contains("training", "validating", "writing the model");
  }

  private static boolean hasEnded(Scenario scenario) {
    return scenario.cluster.application().summary() != null;
  }

  private static boolean isRunning(Scenario scenario, String activity) {
    JobStatus status = scenario.cluster.status();
    return status != null
        && status.activity().equals(activity)
        && status.tasks().stream().allMatch(task -> task.state() == JobState.RUNNING);
  }

  private static void kill(Scenario scenario, String victim) {
    if (victim.equals("master")) {
      scenario.faults.killMaster(scenario.master());
    } else {
      scenario.process(victim).crash();
    }
  }

  private FileJob job(String options) throws IOException {
    return new FileJob(folder(), options);
  }

  private Path folder() {
    return scratch.getRoot().toPath();
  }
}
