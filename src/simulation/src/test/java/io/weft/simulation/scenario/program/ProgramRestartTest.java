package io.weft.simulation.scenario.program;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Action;
import io.weft.core.framework.Framework;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.SimulatedSocket;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.job.program.ProgramJob;
import io.weft.simulation.job.program.ProgramJob.Saving;
import io.weft.simulation.job.program.SimulatedRank;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import org.junit.Test;

/** Which ranks of a user's program start again after a fault, and who is charged for it. */
public class ProgramRestartTest {
  @Test
  public void aPlainRankStartsAgainAlone() {
    Scenario scenario = Scenario.training(config("plain"));
    scenario.process("worker-1").crash();

    assertThat(scenario.succeeds().recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactly("worker-1");
    assertThat(scenario.restarted()).containsExactly("worker-1");
  }

  @Test
  public void aRankWhoseOnlyCheckpointIsDamagedWaitsForTheOneThatIsBeingCommitted() {
    Scenario scenario = new Scenario(config("plain"));
    scenario.awaitCheckpoints(1);
    StoredCheckpoint only = scenario.cluster.hdfs.newest();
    scenario.onNext(
        Action.Commit.class,
        () -> {
          scenario.master().storage.stall(3000);
          scenario.faults.damage(only, "rank-0.zip");
          scenario.process("worker-1").crash();
        });
    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.WARNING))
        .singleElement()
        .asString()
        .contains(only.path)
        .endsWith("Falling back to checkpoint-2.");
  }

  @Test
  public void aCollectiveStartsAgainAsAWholeAndOnlyTheFirstToFailIsCharged() {
    Scenario scenario = Scenario.training(config("pytorch"));
    scenario.process("worker-1").crash();

    assertThat(scenario.succeeds().recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactly("worker-1");
    assertThat(scenario.restarted()).containsExactlyInAnyOrder("worker-0", "worker-1", "worker-2");
  }

  @Test
  public void aRankThatDiesOfAPlannedHaltIsNotCharged() {
    Scenario scenario = Scenario.training(config("pytorch").with(Options.MAX_RESTARTS, 0));
    SimulatedTask first = scenario.process("worker-0");
    scenario.faults.scale(4);
    // From now on worker-1 hears each order a second late, and so sees its peers die first.
    while (first.isAlive()) {
      for (SimulatedSocket socket : scenario.master().sockets) {
        if (socket.caller() == scenario.agent("worker-1")) {
          socket.lag(1000);
        }
      }
      scenario.pass(5);
    }

    assertThat(scenario.succeeds().recoveries()).isEmpty();
    assertThat(scenario.messages(JobEvent.Type.RESCALE))
        .contains("The program goes on with 4 workers, after 3.");
  }

  @Test
  public void onlyTheFirstAsyncMxnetWorkerToFailStartsAgainAlone() {
    Scenario scenario = Scenario.training(asyncMxnet());
    scenario.process("worker-1").crash();
    scenario.await(() -> !scenario.restarted().isEmpty());
    assertThat(scenario.restarted()).containsExactly("worker-1");

    scenario.process("worker-1").crash();

    scenario.succeeds();
    assertThat(scenario.restarted()).contains("worker-0", "worker-2", "server-0");
  }

  @Test
  public void theGroupGoesOnWithoutAnAsyncMxnetWorkerThatHasSpentItsRestarts() {
    Scenario scenario =
        Scenario.training(asyncMxnet().with(Options.WORKERS, "2:3").with(Options.MAX_RESTARTS, 0));
    scenario.process("worker-1").crash();

    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.RESCALE))
        .contains("The program goes on with 2 workers, after 3.");
  }

  @Test
  public void aRankThatStopsReportingIsGivenUpWithItsStacks() {
    Scenario scenario = Scenario.training(config("plain"));
    for (String task : List.of("worker-0", "worker-1", "worker-2")) {
      ((SimulatedRank) scenario.process(task)).hang();
    }

    assertThat(scenario.succeeds().recoveries())
        .extracting(Summary.Recovery::cause)
        .hasSize(3)
        .containsOnly("reported no progress for 25 s (--progress-timeout)");
    assertThat(scenario.messages(JobEvent.Type.THREADS))
        .hasSize(3)
        .allMatch(text -> text.contains("The stacks of worker-"));
  }

  @Test
  public void aFrozenRankIsGivenUpAndAShortPauseIsNot() {
    Scenario scenario = Scenario.training(config("plain").with(Options.ROLLBACK_TIMEOUT, "10s"));
    scenario.faults.freeze(scenario.process("worker-1"), 7000);
    scenario.faults.freeze(scenario.process("worker-2"), 20_000);

    assertThat(scenario.succeeds().recoveries())
        .extracting(each -> each.task() + " " + each.cause())
        .containsExactly("worker-2 was frozen for 10 s (--rollback-timeout)");
  }

  @Test
  public void aNewMasterTakesOverTheRunningProgram() {
    Scenario scenario = Scenario.training(config("pytorch"));
    scenario.faults.killMaster(scenario.master());

    scenario.succeeds();
    assertThat(scenario.master().attempt).isEqualTo(2);
    assertThat(scenario.restarted()).isEmpty();
  }

  private static SimulationConfig config(String framework) {
    return config(ProgramJob.of(framework, Saving.RANK_ZERO));
  }

  private static SimulationConfig asyncMxnet() {
    Framework mxnet = ProgramJob.of("mxnet", Saving.RANK_ZERO).framework();
    return config(new ProgramJob(mxnet, 1, true, 1, Saving.RANK_ZERO, 60, 3));
  }

  private static SimulationConfig config(ProgramJob job) {
    return new SimulationConfig(job).with(Options.WORKERS, 3);
  }
}
