package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.Action;
import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** A node keeps failing tasks. */
public class BlacklistTest {
  private final Plan plan = Plan.of("async").with(Options.MAX_RESTARTS, 20);

  @Test
  public void aTaskThatKeepsCrashingThereMovesElsewhere() {
    Job job = Job.training(plan);
    Node bad = job.agent("worker-1").node;

    for (int crash = 0; crash < 3; crash++) {
      assertThat(job.agent("worker-1").node).isSameAs(bad);
      job.crashAndAwait("worker-1");
    }

    assertThat(job.agent("worker-1").node).isNotSameAs(bad);
    assertThat(job.world.application().blacklist()).containsExactly(bad.name);
    job.succeeds();
    assertThat(job.messages(JobEvent.Type.WARNING)).containsExactly(avoids(bad));
  }

  @Test
  public void neverMoreThanHalfOfTheNodesAreListed() {
    plan.nodes = 4;
    Job job = new Job(plan);
    List<Integer> sizes = new ArrayList<>();
    job.world.onAction =
        action -> {
          if (action instanceof Action.Blacklist blacklist) {
            sizes.add(blacklist.nodes().size());
          }
        };
    job.world.onAgentStart =
        agent -> {
          if (job.world.now() < 8000) {
            agent.disable(new Failure(Failure.Kind.NODE, "has no disk", ""));
          }
        };

    job.succeeds();

    assertThat(sizes).containsExactly(1, 2);
  }

  @Test
  public void theOnlyNodeWithRoomIsLetBackIn() {
    Job job = Job.training(plan);
    Node bad = job.agent("server-0").node;
    job.world.nodes.forEach(node -> node.full = node != bad);

    job.process("server-0").crash(new Failure(Failure.Kind.NODE, "lost its GPU", ""));

    assertThat(job.awaitEvents(JobEvent.Type.RESTORE, 1)).isBetween(20_000L, 23_000L);
    assertThat(job.agent("server-0").node).isSameAs(bad);
    job.succeeds();
    assertThat(job.messages(JobEvent.Type.WARNING))
        .containsExactly(
            avoids(bad), "No other node has room, so " + bad.name + " may be used again.");
  }

  @Test
  public void aJobThatCanTrainDoesNotTryABrokenNodeAgain() {
    Job job = Job.training(plan);
    Node bad = job.agent("worker-1").node;
    job.world.nodes.forEach(node -> node.full = node != bad);

    job.process("worker-1").crash(new Failure(Failure.Kind.NODE, "lost its GPU", ""));

    job.succeeds();
    assertThat(job.messages(JobEvent.Type.WARNING)).containsExactly(avoids(bad));
  }

  @Test
  public void theNextMasterKeepsTheListAndCanLetANodeBackIn() {
    Job job = Job.training(plan);
    Node bad = job.agent("server-0").node;
    job.process("server-0").crash(new Failure(Failure.Kind.NODE, "lost its GPU", ""));
    job.awaitEvents(JobEvent.Type.RESTORE, 1);

    job.faults.killMaster(job.master());
    job.pass(5000);
    assertThat(job.world.application().blacklist()).containsExactly(bad.name);
    job.world.nodes.forEach(node -> node.full = node != bad);
    job.faults.killContainer(job.agent("server-0"));

    job.succeeds();
    assertThat(job.status("server-0").host()).isEqualTo(bad.name);
  }

  @Test
  public void theNextMasterLiftsANodeThatTheJournalMissed() {
    Job job = Job.training(plan);
    Node bad = job.agent("worker-1").node;
    job.faults.failWrites(3000, 100);
    job.process("worker-1").crash(new Failure(Failure.Kind.NODE, "lost its GPU", ""));
    job.await(() -> job.world.application().blacklist().contains(bad.name));
    job.world.runUntil(() -> job.world.now() >= job.world.troubles.calmAt() - 200);
    assertThat(job.world.hdfs.snapshot().nodes().listed()).isEmpty();

    job.faults.killMaster(job.master());

    job.succeeds();
    assertThat(job.world.application().blacklist()).isEmpty();
  }

  @Test
  public void aTaskThatKeepsRunningOutOfMemoryIsNoFaultOfItsNode() {
    Job job = Job.training(plan);

    for (int overrun = 1; overrun <= 4; overrun++) {
      job.process("worker-1").crash(Failure.outOfMemory("heap", Role.WORKER));
      job.awaitEvents(JobEvent.Type.FAILURE, overrun);
      job.await(() -> job.status("worker-1").state() == JobState.RUNNING);
    }

    job.succeeds();
    assertThat(job.messages(JobEvent.Type.WARNING)).isEmpty();
  }

  private static String avoids(Node node) {
    return "Tasks fail on "
        + node.name
        + "; new containers will avoid it, in case it is the cause.";
  }
}
