package io.weft.simulation.scenario.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Action;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobStatus;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import org.junit.Test;

/** The file system is slow, hangs or keeps failing, while training goes on. */
public class OverdueCheckpointTest {
  private static final String OVERDUE = "A checkpoint is overdue";

  private final SimulationConfig config =
      Scenario.gradient("sync").with(Options.PROGRESS_TIMEOUT, "40s");

  @Test
  public void aFolderThatIsNeverMadeIsShownAndThenTriedAgain() {
    assertHangIsShownAndOvercome(
        Action.MakeFolder.class, "the file system has not made its folder");
  }

  @Test
  public void aCommitThatNeverEndsIsShownAndThenTriedAgain() {
    assertHangIsShownAndOvercome(Action.Commit.class, "the file system has not committed it");
  }

  @Test
  public void triesThatKeepFailingAreOneOverdueCheckpoint() {
    Scenario scenario = Scenario.training(config);

    scenario.faults.failWrites(45_000, 100);

    scenario.await(
        () -> overdue(scenario) != null && overdue(scenario).reason().contains("No DataNode"));
    scenario.succeeds();
    assertThat(warnings(scenario)).hasSize(1);
  }

  @Test
  public void aLongIntervalIsNotOverdue() {
    Scenario scenario = new Scenario(config.with(Options.CHECKPOINT_EVERY, "1h"));

    scenario.succeeds();

    assertThat(warnings(scenario)).isEmpty();
  }

  private void assertHangIsShownAndOvercome(Class<? extends Action> type, String reason) {
    Scenario scenario = Scenario.training(config);
    long saved = scenario.cluster.status().checkpoint().step();

    scenario.master().storage.hangOnNext(type);

    assertThat(scenario.await(() -> overdue(scenario) != null)).isBetween(30_000L, 36_000L);
    assertThat(overdue(scenario).reason()).isEqualTo(reason);
    assertThat(overdue(scenario).seconds()).isBetween(30L, 31L);
    scenario.await(() -> scenario.cluster.status().checkpoint().step() > saved);
    assertThat(overdue(scenario)).isNull();
    scenario.succeeds();
    assertThat(warnings(scenario)).singleElement().asString().contains("s ago, and " + reason);
  }

  private static JobStatus.OverdueCheckpoint overdue(Scenario scenario) {
    return scenario.cluster.status().overdueCheckpoint();
  }

  private static List<String> warnings(Scenario scenario) {
    return scenario.messages(JobEvent.Type.WARNING).stream()
        .filter(message -> message.startsWith(OVERDUE))
        .toList();
  }
}
