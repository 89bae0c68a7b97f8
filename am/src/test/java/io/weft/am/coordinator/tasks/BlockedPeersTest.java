package io.weft.am.coordinator.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.control.SilentLink;
import io.weft.core.control.TaskState;
import io.weft.core.net.Address;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.Test;

/** XGBoost's workers report the peers that they cannot reach. */
public class BlockedPeersTest {
  private final ThreeWorkers job = new ThreeWorkers(WorkerCoupling.LOOSE);
  private final BlockedLinks links = new BlockedLinks(job.context, job.registry, job.restartPolicy);
  private final List<Task> workers =
      IntStream.range(0, 3)
          .mapToObj(index -> job.run(index, new TaskState.Worker(0, List.of(), null)))
          .toList();

  @Test
  public void ofTwoWorkersThatCannotReachEachOtherOneIsMoved() {
    sendHeartbeatsForAMinute(Map.of(0, List.of(1), 1, List.of(0), 2, List.of()));

    assertThat(job.registry.running(Role.WORKER)).hasSize(2).contains(workers.get(2));
    assertThat(job.context.recoveries().firstFailure())
        .contains("could not reach", "node0", "node1");
  }

  @Test
  public void aWorkerThatNoPeerReachesIsTheOneToMove() {
    sendHeartbeatsForAMinute(Map.of(0, List.of(1), 1, List.of(0, 2), 2, List.of(1)));

    assertThat(job.registry.running(Role.WORKER)).containsExactly(workers.get(0), workers.get(2));
  }

  @Test
  public void aPausedPeerIsNoBlockedLink() {
    sendHeartbeat(1, List.of());

    sendHeartbeatsForAMinute(Map.of(0, List.of(1), 2, List.of(1)));

    assertThat(job.registry.running(Role.WORKER)).isEqualTo(workers);
  }

  @Test
  public void aPeerThatDiedWhileTheMasterWasFrozenIsNoBlockedLink() {
    sendHeartbeatsForAMinute(Map.of(0, List.of(), 1, List.of(), 2, List.of()));
    job.frozen = 14_000;

    // The peer's last heartbeat was still on its way when the master froze.
    sendHeartbeat(1, List.of());
    sendHeartbeat(0, List.of(1));
    links.reconcile();

    assertThat(job.registry.running(Role.WORKER)).isEqualTo(workers);
  }

  /** The map has, for each worker that sends heartbeats, the peers that it cannot reach. */
  private void sendHeartbeatsForAMinute(Map<Integer, List<Integer>> unreached) {
    while (job.now < 60_000) {
      job.now += 250;
      for (Task worker : job.registry.running(Role.WORKER)) {
        if (unreached.containsKey(worker.index)) {
          sendHeartbeat(worker.index, unreached.get(worker.index));
        }
      }
      links.reconcile();
    }
  }

  private void sendHeartbeat(int index, List<Integer> unreached) {
    List<SilentLink> silent =
        unreached.stream().map(peer -> new SilentLink(addressOf(peer), job.now, false)).toList();
    Task worker = workers.get(index);
    worker
        .container()
        .orElseThrow()
        .onHeartbeat(
            new Message.TaskHeartbeat(1, 0, 0, 0, 0, null, List.of(), silent, addressOf(index)),
            job.now,
            job.wall());
    links.onSilentLinks(worker, silent);
  }

  private static Address addressOf(int index) {
    return new Address("node" + index, 7000);
  }
}
