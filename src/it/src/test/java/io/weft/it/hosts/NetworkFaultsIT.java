package io.weft.it.hosts;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.it.fixture.FaultSequence;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Event;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import io.weft.it.trainer.BatchTimes;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/**
 * A sync job ends with the undisturbed job's model, whatever the network does. The master, the
 * server and the two workers have a host each, and a fifth is free. The tests print the pauses that
 * they see, and assert nothing about them.
 */
public class NetworkFaultsIT {
  private static final Duration CUT = Duration.ofSeconds(60);
  private static final Duration DELAY = Duration.ofMillis(20);
  private static final int NODE_MANAGER_PORT = 8041;

  /** The first test finds it. Every test has the same rows. */
  private static String undisturbedSha256;

  @Rule public final HostsWorkspace rig = new HostsWorkspace();
  private final Workspace workspace = rig.workspace();
  private BatchTimes batches;

  @Before
  public void findTheUndisturbedModel() {
    if (undisturbedSha256 == null) {
      Summary undisturbed =
          rig.letFinish(
              workspace.start(rig.controlled().with("--output", workspace.path("undisturbed"))));
      assertThat(undisturbed.recoveries()).isEmpty();
      undisturbedSha256 = undisturbed.modelSha256();
    }
  }

  @Test
  public void aWorkersHostIsPoweredOff() {
    Job job = startHeldBack(rig.controlled());
    Status before = awaitSpread(job);
    long from = System.currentTimeMillis();

    hostOf(before, "worker-1").powerOff();

    awaitRecovery(job, "worker-1 on another host", status -> hasMoved(before, status, "worker-1"));
    printPause("a worker's host is powered off", from);
    assertThat(finish(job).recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactly("worker-1");
    assertThat(job.events("RESTORE")).isEmpty();
  }

  @Test
  public void aServersHostIsCutOffForAMinute() {
    Job job = startHeldBack(rig.controlled());
    Status before = awaitSpread(job);
    long from = System.currentTimeMillis();

    rig.hosts().network().cutOff(hostOf(before, "server-0"));
    // The length of the fault, not a wait for something to happen.
    Uninterruptibles.sleepUninterruptibly(CUT);
    rig.hosts().network().heal();

    awaitRecovery(job, "a new server", status -> hasMoved(before, status, "server-0"));
    printPause("a server's host is cut off for 60 s", from);
    assertThat(finish(job).recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactly("server-0");
  }

  @Test
  public void theMastersHostIsPoweredOff() throws Exception {
    Job job = startHeldBack(rig.controlled());
    Status before = awaitSpread(job);
    long from = System.currentTimeMillis();

    rig.hosts().node(before.master().host()).powerOff();
    long off = System.currentTimeMillis();

    await("the second attempt")
        .until(
            () -> job.report().getCurrentApplicationAttemptId(),
            (ApplicationAttemptId attempt) -> attempt.getAttemptId() == 2);
    long acted = System.currentTimeMillis();
    Status after = awaitRecovery(job, "the next master", status -> status.attempt() == 2);
    printPause("the master's host is powered off", from);
    assertThat(batches.countBetween(off, acted))
        .as("batches while there was no master")
        .isGreaterThan(FaultSequence.MANY_BATCHES);
    assertThat(after.tasks())
        .as("the tasks kept their processes")
        .usingRecursiveFieldByFieldElementComparatorOnFields("name", "container", "pid", "restarts")
        .isEqualTo(before.tasks());
    assertThat(finish(job).recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactly("master");
    long committed =
        job.events("CHECKPOINT").stream()
            .mapToLong(Event::time)
            .filter(time -> time > acted)
            .min()
            .orElseThrow();
    System.out.printf(
        "YARN began the next attempt after %.1f s, and its first checkpoint took %.1f s more.%n",
        (acted - from) / 1e3, (committed - acted) / 1e3);
  }

  @Test
  public void theLinkFromOneWorkerToTheServerIsBlocked() {
    Job job = startHeldBack(rig.controlled());
    Status before = awaitSpread(job);
    Host worker = hostOf(before, "worker-1");
    Host server = hostOf(before, "server-0");
    long from = System.currentTimeMillis();

    rig.hosts().network().block(worker, server);

    awaitRecovery(
        job,
        "a task on another host",
        status -> hasMoved(before, status, "worker-1") || hasMoved(before, status, "server-0"));
    printPause("a worker's link to the server is blocked", from);
    finish(job);
    assertThat(List.of(job.events("FAILURE"), job.events("WARNING")))
        .flatMap(events -> events)
        .extracting("message", String.class)
        .anySatisfy(message -> assertThat(message).contains(worker.name(), server.name()));
  }

  @Test
  public void everyNodeIsBehindAFirewall() {
    Submission submission = rig.behindFirewall(rig.controlled());
    // Without the firewall a port that nobody listens on would refuse.
    assertThatThrownBy(() -> connect(rig.hosts().nodes().get(0), 30_000))
        .isInstanceOf(SocketTimeoutException.class);

    Job job = startHeldBack(submission);

    awaitSpread(job);
    assertThat(finish(job).recoveries()).isEmpty();
  }

  @Test
  public void everyPacketBetweenTwoNodesIsDelayed() throws IOException {
    // A packet between two nodes goes along two cables, as does a round trip from here to one.
    rig.hosts().nodes().forEach(node -> rig.hosts().network().delay(node, DELAY.dividedBy(2)));
    for (Host node : rig.hosts().nodes()) {
      await("the delayed cable of " + node.name())
          .ignoreExceptionsInstanceOf(IOException.class)
          .untilAsserted(() -> connect(node, NODE_MANAGER_PORT));
      assertThat(connect(node, NODE_MANAGER_PORT)).isGreaterThan(DELAY.minusMillis(2));
    }

    Job job = workspace.start(rig.controlled());

    assertThat(finish(job).recoveries()).isEmpty();
    HostsWorkspace.assertSpread(job.status(), 3);
  }

  private Job startHeldBack(Submission submission) {
    rig.control().holdBack();
    batches = rig.control().recordBatches();
    return workspace.start(submission);
  }

  private static Status awaitSpread(Job job) {
    Status status = job.awaitCheckpoint();
    HostsWorkspace.assertSpread(status, 3);
    return status;
  }

  private Host hostOf(Status status, String task) {
    return rig.hosts().node(status.task(task).host());
  }

  private static boolean hasMoved(Status before, Status now, String task) {
    return !now.task(task).host().equals(before.task(task).host());
  }

  /** Waits until every task is at work again, and a checkpoint holds later work than that. */
  private static Status awaitRecovery(Job job, String what, Predicate<Status> condition) {
    long step = job.await(what, status -> status.isWhole() && condition.test(status)).step();
    return job.await(
        "a checkpoint after the fault",
        status -> status.isWhole() && status.checkpointStep() > step);
  }

  private Summary finish(Job job) {
    Summary summary = rig.letFinish(job);
    assertThat(summary.modelSha256()).hasSize(64).isEqualTo(undisturbedSha256);
    return summary;
  }

  private void printPause(String fault, long from) {
    System.out.printf(
        "Pause when %s: %.1f s.%n",
        fault, batches.longestPause(from, System.currentTimeMillis()) / 1e3);
  }

  /** Returns how long it took. */
  private static Duration connect(Host host, int port) throws IOException {
    try (Socket socket = new Socket()) {
      Stopwatch watch = Stopwatch.createStarted();
      socket.connect(new InetSocketAddress(host.name(), port), 1000);
      return watch.elapsed();
    }
  }
}
