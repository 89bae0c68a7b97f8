package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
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
      for (Network.Drop drop :
          List.of(Network.Drop.TO_LISTENER, Network.Drop.FROM_LISTENER, Network.Drop.BOTH_WAYS)) {
        Job job = Job.training(Plan.of(mode));
        Node from = job.agent("worker-1").node;
        String failure = cannotReach(job, "worker-1", "server-1");

        job.faults.block(from, job.agent("server-1").node, drop, FOR_EVER);

        assertThat(job.await(() -> job.laneCounts().equals(List.of(3, 0, 3))))
            .isBetween(7000L, 10_000L);
        assertThat(job.awaitProgress()).isLessThan(2000);
        job.succeeds();
        assertThat(job.status("worker-1").host()).isNotEqualTo(from.name);
        assertThat(job.restarted()).containsExactly("worker-1");
        assertThat(job.messages(JobEvent.Type.FAILURE)).containsExactly(failure);
        assertThat(job.messages(JobEvent.Type.RESTORE)).isEmpty();
      }
    }
  }

  @Test
  public void aBlockOfNewConnectionsCostsNothingUntilOneIsNeeded() {
    Job job = Job.training(Plan.of("sync"));
    String failure = cannotReach(job, "worker-1", "server-0");
    job.faults.block(
        job.agent("worker-1").node,
        job.agent("server-0").node,
        Network.Drop.NEW_CONNECTIONS,
        FOR_EVER);
    job.pass(20_000);
    assertThat(job.messages(JobEvent.Type.FAILURE)).isEmpty();

    job.process("worker-2").crash();

    job.succeeds();
    assertThat(job.messages(JobEvent.Type.FAILURE)).hasSize(2).endsWith(failure);
  }

  @Test
  public void aServerThatNoWorkerReachesIsMoved() {
    Job job = Job.training(Plan.of("sync"));
    Node server = job.agent("server-1").node;

    blockAllFrom(job, server);

    job.succeeds();
    assertThat(job.restarted()).containsExactly("server-1");
    assertThat(job.messages(JobEvent.Type.FAILURE))
        .singleElement()
        .asString()
        .startsWith("server-1 on " + server.name + " could not be reached on port 7000 by worker-");
  }

  @Test
  public void aLoneWorkerIsMovedFirstAndThenTheServer() {
    Job job = Job.training(Plan.of("sync").with(Options.WORKERS, 1));

    blockAllFrom(job, job.agent("server-1").node);

    job.succeeds();
    assertThat(job.restarted()).containsExactly("worker-0", "server-1");
  }

  @Test
  public void oneDeadConnectionIsNamedAndDialledAgain() {
    Job job = Job.training(Plan.of("sync"));
    WorkerProgram worker = job.worker("worker-1");

    job.faults.sever(worker, worker.sockets.get(0));

    job.succeeds();
    assertThat(job.restarted()).isEmpty();
    assertThat(job.messages(JobEvent.Type.WARNING))
        .filteredOn(message -> message.startsWith("The link"))
        .singleElement()
        .asString()
        .contains(job.where("worker-1"), "server-0 at " + job.status("server-0").host() + ":7000");
  }

  @Test
  public void aWorkerWithSeveralDeadConnectionsIsWarnedOfOnce() {
    Job job = Job.training(Plan.of("sync"));
    WorkerProgram worker = job.worker("worker-1");

    List.copyOf(worker.sockets).forEach(socket -> job.faults.sever(worker, socket));

    job.succeeds();
    assertThat(job.messages(JobEvent.Type.WARNING))
        .filteredOn(message -> message.startsWith("The link"))
        .hasSize(1);
  }

  @Test
  public void aServerThatWaitsForASlowStepIsNoBlockedLink() {
    Job job = Job.training(Plan.of("sync"));

    job.worker("worker-1").stall(60_000);

    job.succeeds();
    assertThat(job.messages(JobEvent.Type.FAILURE)).isEmpty();
    assertThat(job.messages(JobEvent.Type.WARNING)).noneMatch(message -> message.contains("link"));
  }

  @Test
  public void whenNoMoveHelpsTheRestartsRunOut() {
    assertThat(behindAFirewall(Plan.of("sync")).fails().lines().findFirst().orElseThrow())
        .containsPattern(
            "server-\\d on node\\d could not be reached on port 7000 by worker-\\d on node\\d")
        .endsWith(ADVICE);
  }

  @Test
  public void withRestartsToSpareTheStartTimeoutEndsTheTries() {
    Plan plan = Plan.of("sync").with(Options.MAX_RESTARTS, 1000).with(Options.START_TIMEOUT, "2m");
    Job job = behindAFirewall(plan);

    assertThat(job.fails())
        .containsPattern("^worker-\\d on node\\d could not reach server-\\d at node\\d:700\\d")
        .endsWith("moving tasks has not helped in 2 min (--start-timeout). " + ADVICE);
  }

  @Test
  public void containersThatNeverReachTheMasterAreNotTakenForALackOfRoom() {
    Job job = new Job(Plan.of("sync").with(Options.START_TIMEOUT, "2m"));
    job.world.troubles.begin(FOR_EVER, lease -> true);
    job.world.network.block(new Network.Rule((from, to) -> true, Network.Drop.BOTH_WAYS), FOR_EVER);
    job.pass(40_000);
    String cause =
        "have not reached the master at %s. %s".formatted(job.master().address().address(), ADVICE);

    assertThat(job.world.status().waitingFor()).anyMatch(reason -> reason.contains(cause));
    assertThat(job.fails().lines().findFirst().orElseThrow())
        .contains(cause)
        .doesNotContain("Ask for less");
  }

  private static Job behindAFirewall(Plan plan) {
    Job job = new Job(plan);
    job.world.nodes.forEach(node -> blockAllFrom(job, node));
    return job;
  }

  private static void blockAllFrom(Job job, Node server) {
    job.world.nodes.forEach(
        node -> job.faults.block(node, server, Network.Drop.BOTH_WAYS, FOR_EVER));
  }

  private static String cannotReach(Job job, String worker, String server) {
    return "%s could not reach %s at %s:7000 for 8 s, though both were alive. %s"
        .formatted(job.where(worker), server, job.status(server).host(), ADVICE);
  }
}
