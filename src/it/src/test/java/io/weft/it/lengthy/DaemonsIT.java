package io.weft.it.lengthy;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Daemons;
import io.weft.it.fixture.SpawnedProcesses;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Event;
import io.weft.it.rig.Job;
import io.weft.it.rig.Platform;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import io.weft.it.trainer.InjectedFault;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.junit.After;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;

/** The cluster's own troubles, with each of Hadoop's daemons in a process of its own. */
public class DaemonsIT {
  private static final int NODES = 3;

  @ClassRule public static final Daemons DAEMONS = new Daemons(Platform.BUILT, NODES);
  @Rule public final Workspace workspace = new Workspace(DAEMONS::cluster);

  private int nodesLost;

  @After
  public void replaceLostNodes() {
    DAEMONS.awaitNodes(NODES - nodesLost);
    for (int i = 0; i < nodesLost; i++) {
      DAEMONS.startNode();
    }
    DAEMONS.awaitNodes(NODES);
  }

  @Test
  public void aJobSurvivesTheLossOfTheNodeWithItsServer() {
    Job job = workspace.startHeldBack(workspace.controlled().with("--workers 3"));
    Status before = job.awaitCheckpoint();
    String node = DAEMONS.nodeOf(before.task("server-0").pid());
    List<Status.Task> survivors =
        before.tasks().stream().filter(task -> !DAEMONS.nodeOf(task.pid()).equals(node)).toList();

    nodesLost++;
    DAEMONS.killWholeNode(node);
    Status after = job.awaitReplacement(before.task("server-0"));

    assertThat(survivors)
        .isNotEmpty()
        .allMatch(task -> after.task(task.name()).pid() == task.pid());
    assertThat(workspace.letFinish(job).recoveries())
        .extracting(Summary.Recovery::task)
        .contains("server-0");
  }

  @Test
  public void aJobYieldsToAnotherQueueWithoutSpendingRestartsAndGrowsBack() {
    // The first job fills the cluster's 12 GB, of which its queue is sure of 6. All containers are
    // of one size, so that they fit wherever YARN places them.
    Submission large =
        workspace
            .controlled()
            .with("--master-memory 2g --server-memory 2g --worker-memory 2g --max-restarts 0");
    Job job = workspace.startHeldBack(large.with("--workers 4 --queue default"));
    job.awaitCheckpoint();

    Job other =
        workspace.start(
            large.with("--workers 1 --queue batch").with("--output", workspace.path("other")));
    other.await("the other queue's job", Status::isWhole);
    assertThat(job.awaitProgress().workersAtWork()).isEqualTo(1);
    workspace.cluster().weft("kill", other.id()).expect(0);
    job.await("all four workers again", Status::isWhole);

    assertThat(workspace.letFinish(job).recoveries())
        .isNotEmpty()
        .allMatch(recovery -> recovery.cause().contains("preempt"));
    assertThat(job.events("FAILURE"))
        .extracting(Event::message)
        .anyMatch(message -> message.contains("given back"));
  }

  @Test
  public void aPreemptedProgramSavesOnSigtermAndThatIsCommittedBeforeYarnKillsIt()
      throws IOException {
    String script =
        """
        trap 'sleep 3; echo saved >> state' TERM
        touch "$TEST_DIR/ready-$RANK"
        [ -s state ] || while :; do sleep 0.1 || :; done
        """;
    Submission large =
        workspace
            .script(script)
            .with("--framework pytorch --master-memory 2g --worker-memory 2g --max-restarts 0");
    Job job = workspace.start(large.with("--workers 2:5 --queue default --checkpoint-file state"));
    await("five ranks").until(new File(workspace.getRoot(), "ready-4")::exists);
    workspace.start(
        large.with("--workers 1 --queue batch").with("--output", workspace.path("other")));

    job.finish().expect(0);
    assertThat(job.text("model/state")).isEqualTo("saved\n");
    assertThat(job.events("FAILURE"))
        .isNotEmpty()
        .allMatch(event -> event.message().contains("given back"));
  }

  @Test
  public void aJobRidesOutARestartOfTheResourceManager() {
    Job job = workspace.startHeldBack(workspace.controlled());
    Status before = job.awaitCheckpoint();

    DAEMONS.killResourceManager();
    // It cannot be replaced until the ResourceManager is back.
    job.kill(before.task("worker-1").agentPid());
    DAEMONS.startResourceManager();
    DAEMONS.awaitNodes(NODES);
    Status after = job.awaitReplacement(before.task("worker-1"));

    assertThat(after.master()).isEqualTo(before.master());
    assertThat(after.task("worker-0").pid()).isEqualTo(before.task("worker-0").pid());
    assertThat(workspace.letFinish(job).recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactly("worker-1");
  }

  @Test
  public void containersEndWithTheirJobThoughTheirNodeManagersAreDead() {
    Job job = workspace.startHeldBack(workspace.controlled().with("--workers 1"));
    Status status = job.await("training", Status::isWhole);
    workspace.control().order("worker-0", InjectedFault.SPAWN);
    await("a detached process").until(() -> SpawnedProcesses.of(job).isPresent());

    for (String node :
        List.of(status.masterPid(), status.task("worker-0").pid(), status.task("server-0").pid())
            .stream()
            .map(DAEMONS::nodeOf)
            .distinct()
            .toList()) {
      nodesLost++;
      DAEMONS.kill(node);
    }
    workspace.cluster().weft("kill", job.id()).expect(0);

    // The default orphan timeout is far longer than this wait.
    Workspace.assertNoProcessIsLeft(job);
    assertThat(job.status().state()).isEqualTo("KILLED");
  }

  @Test
  public void anAgentThatNobodyCanReachEndsAtTheOrphanTimeout() {
    Job job =
        workspace.startHeldBack(workspace.controlled().with("--workers 1 --orphan-timeout 10s"));
    Status status = job.await("training", Status::isWhole);
    ProcessHandle master = job.process(status.masterPid());
    List<ProcessHandle> tasks =
        status.tasks().stream().map(task -> job.process(task.pid())).toList();

    // YARN takes a quarter of an hour to notice.
    Processes.freeze(master);

    await("the tasks' end")
        .untilAsserted(() -> assertThat(job.processes()).doesNotContainAnyElementsOf(tasks));
    assertThat(master.isAlive()).isTrue();
  }
}
