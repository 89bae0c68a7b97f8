package io.weft.simulation.scenario.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.job.builtin.Dataset;
import io.weft.simulation.job.gradient.GradientJob;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import org.junit.Test;

/** Work that takes far longer than any timeout, but keeps moving, is not a hang. */
public class LongPhaseTest {
  /** Above the progress timeout, and above the job's own limit of twice that and a minute. */
  private static final long LONG = 90_000;

  @Test
  public void readingTheInput() {
    SimulationConfig config = impatient(GradientJob.even("sync", 1, 2, 10, 2));
    config.blockTime = 5000;
    config.blocksPerLane = 30;

    assertOutlasts(new Scenario(config), "reading the input");
  }

  @Test
  public void validating() {
    SimulationConfig config =
        impatient(
            new GradientJob("sync", 1, "sgd", 1, 20, new Dataset(List.of(10, 10), 20 * 1024)));
    config.batchTime = 5000;

    assertOutlasts(new Scenario(config), "validating");
  }

  @Test
  public void writingTheLastCheckpoint() {
    SimulationConfig config = impatient(GradientJob.even("sync", 1, 2, 10, 2));
    // The small checkpoint takes only a few writes.
    config.chunkTime = 8000;
    assertOutlasts(new Scenario(config), "saving the last checkpoint");
  }

  @Test
  public void loadingACheckpoint() {
    SimulationConfig config = impatient(GradientJob.even("sync", 1, 2, 10, 2));
    Scenario scenario = new Scenario(config);
    scenario.await(() -> scenario.cluster.status().step() > 10);
    scenario.faults.stop();
    scenario.cluster.runToEnd();
    config.chunkTime = 1500;
    scenario.cluster.submit();

    assertOutlasts(scenario, "loading the model into the servers");
  }

  @Test
  public void writingTheModel() {
    SimulationConfig config = impatient(GradientJob.even("sync", 1, 2, 10, 2));
    Scenario scenario = new Scenario(config);
    scenario.await(() -> scenario.cluster.status().activity().equals("validating"));
    config.chunkTime = 4000;

    assertOutlasts(scenario, "writing the model");
  }

  private static SimulationConfig impatient(GradientJob job) {
    SimulationConfig config = new SimulationConfig(job).with(Options.PROGRESS_TIMEOUT, "10s");
    config.allowance = 1_000_000;
    return config;
  }

  private static void assertOutlasts(Scenario scenario, String activity) {
    scenario.await(() -> scenario.cluster.status().activity().equals(activity));
    long began = scenario.cluster.now();
    scenario.cluster.runUntil(() -> !scenario.cluster.status().activity().equals(activity));
    assertThat(scenario.cluster.now() - began).isGreaterThan(LONG);
    // The later phases make more writes between two signs of progress.
    scenario.cluster.config.chunkTime = Math.min(scenario.cluster.config.chunkTime, 1500);
    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.FAILURE)).isEmpty();
    // The simulated model learns nothing.
    assertThat(scenario.messages(JobEvent.Type.WARNING))
        .containsExactly("On the validation rows the model is no better than a constant.");
  }
}
