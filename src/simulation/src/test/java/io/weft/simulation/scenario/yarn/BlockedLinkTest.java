package io.weft.simulation.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.simulation.cluster.Node;
import io.weft.simulation.cluster.SimulatedNetwork;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.job.builtin.SimulatedWorker;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import org.junit.Test;

/** A firewall drops packets between tasks that are alive. The invariants check the sync model. */
public class BlockedLinkTest {
  static final String ADVICE =
      "A firewall between the nodes is a likely cause: give --ports a range that it allows.";
  private static final long FOR_EVER = 3_600_000;

  @Test
  public void aWorkerThatCannotReachAServerIsMovedWhicheverWayPacketsDrop() {
    for (String mode : List.of("sync", "async")) {
      for (SimulatedNetwork.Drop drop :
          List.of(
              SimulatedNetwork.Drop.TO_LISTENER,
              SimulatedNetwork.Drop.FROM_LISTENER,
              SimulatedNetwork.Drop.BOTH_WAYS)) {
        Scenario scenario = Scenario.training(Scenario.gradient(mode));
        Node from = scenario.agent("worker-1").node;
        String failure = cannotReach(scenario, "worker-1", "server-1");

        scenario.faults.block(from, scenario.agent("server-1").node, drop, FOR_EVER);

        assertThat(scenario.await(() -> scenario.laneCounts().equals(List.of(3, 0, 3))))
            .isBetween(7000L, 10_000L);
        // In async mode this takes up to 2.2 s, depending on the seed.
        assertThat(scenario.awaitProgress()).isLessThan(2500);
        scenario.succeeds();
        assertThat(scenario.status("worker-1").host()).isNotEqualTo(from.name);
        assertThat(scenario.restarted()).containsExactly("worker-1");
        assertThat(scenario.messages(JobEvent.Type.FAILURE)).containsExactly(failure);
        assertThat(scenario.messages(JobEvent.Type.RESTORE)).isEmpty();
      }
    }
  }

  @Test
  public void aBlockOfNewConnectionsCostsNothingUntilOneIsNeeded() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync"));
    String failure = cannotReach(scenario, "worker-1", "server-0");
    scenario.faults.block(
        scenario.agent("worker-1").node,
        scenario.agent("server-0").node,
        SimulatedNetwork.Drop.NEW_CONNECTIONS,
        FOR_EVER);
    scenario.pass(20_000);
    assertThat(scenario.messages(JobEvent.Type.FAILURE)).isEmpty();

    scenario.process("worker-2").crash();

    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.FAILURE)).hasSize(2).endsWith(failure);
  }

  @Test
  public void aServerThatNoWorkerReachesIsMoved() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync"));
    Node server = scenario.agent("server-1").node;

    blockAllFrom(scenario, server);

    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("server-1");
    assertThat(scenario.messages(JobEvent.Type.FAILURE))
        .singleElement()
        .asString()
        .startsWith("server-1 on " + server.name + " could not be reached on port 7000 by worker-");
  }

  @Test
  public void aLoneWorkerIsMovedFirstAndThenTheServer() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync").with(Options.WORKERS, 1));

    blockAllFrom(scenario, scenario.agent("server-1").node);

    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("worker-0", "server-1");
  }

  @Test
  public void oneDeadConnectionIsNamedAndDialledAgain() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync"));
    SimulatedWorker worker = scenario.worker("worker-1");

    scenario.faults.sever(worker, worker.sockets.get(0));

    scenario.succeeds();
    assertThat(scenario.restarted()).isEmpty();
    assertThat(scenario.messages(JobEvent.Type.WARNING))
        .filteredOn(message -> message.startsWith("The link"))
        .singleElement()
        .asString()
        .contains(
            scenario.where("worker-1"),
            "server-0 at " + scenario.status("server-0").host() + ":7000");
  }

  @Test
  public void aWorkerWithSeveralDeadConnectionsIsWarnedOfOnce() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync"));
    SimulatedWorker worker = scenario.worker("worker-1");

    List.copyOf(worker.sockets).forEach(socket -> scenario.faults.sever(worker, socket));

    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.WARNING))
        .filteredOn(message -> message.startsWith("The link"))
        .hasSize(1);
  }

  @Test
  public void aServerThatWaitsForASlowStepIsNoBlockedLink() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync"));

    scenario.worker("worker-1").stall(60_000);

    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.FAILURE)).isEmpty();
    assertThat(scenario.messages(JobEvent.Type.WARNING))
        .noneMatch(message -> message.contains("link"));
  }

  @Test
  public void whenNoMoveHelpsTheRestartsRunOut() {
    assertThat(behindAFirewall(Scenario.gradient("sync")).fails().lines().findFirst().orElseThrow())
        .containsPattern(
            "server-\\d on node\\d could not be reached on port 7000 by worker-\\d on node\\d")
        .endsWith(ADVICE);
  }

  @Test
  public void withRestartsToSpareTheStartTimeoutEndsTheTries() {
    SimulationConfig config =
        Scenario.gradient("sync")
            .with(Options.MAX_RESTARTS, 1000)
            .with(Options.START_TIMEOUT, "2m");
    Scenario scenario = behindAFirewall(config);

    assertThat(scenario.fails())
        .containsPattern("^worker-\\d on node\\d could not reach server-\\d at node\\d:700\\d")
        .endsWith("moving tasks has not helped in 2 min (--start-timeout). " + ADVICE);
  }

  @Test
  public void containersThatNeverReachTheMasterAreNotTakenForALackOfRoom() {
    Scenario scenario = new Scenario(Scenario.gradient("sync").with(Options.START_TIMEOUT, "2m"));
    scenario.cluster.faultLog.begin(FOR_EVER, container -> true);
    scenario.cluster.network.block(
        new SimulatedNetwork.Rule((from, to) -> true, SimulatedNetwork.Drop.BOTH_WAYS), FOR_EVER);
    scenario.pass(40_000);
    String cause =
        "have not reached the master at %s. %s"
            .formatted(scenario.master().address().address(), ADVICE);

    assertThat(scenario.cluster.status().waitingFor()).anyMatch(reason -> reason.contains(cause));
    assertThat(scenario.fails().lines().findFirst().orElseThrow())
        .contains(cause)
        .doesNotContain("Ask for less");
  }

  private static Scenario behindAFirewall(SimulationConfig config) {
    Scenario scenario = new Scenario(config);
    scenario.cluster.nodes.forEach(node -> blockAllFrom(scenario, node));
    return scenario;
  }

  private static void blockAllFrom(Scenario scenario, Node server) {
    scenario.cluster.nodes.forEach(
        node -> scenario.faults.block(node, server, SimulatedNetwork.Drop.BOTH_WAYS, FOR_EVER));
  }

  private static String cannotReach(Scenario scenario, String worker, String server) {
    return "%s could not reach %s at %s:7000 for 8 s, though both were alive. %s"
        .formatted(scenario.where(worker), server, scenario.status(server).host(), ADVICE);
  }
}
