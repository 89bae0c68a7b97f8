package io.weft.it.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.LabelledNode;
import io.weft.it.fixture.SharedCluster;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;

/**
 * A node with four GPUs that YARN only counts. The stand-in's log folder shows any that is shared.
 */
public class SharingIT {
  @Rule(order = 0)
  public final StandIn standIn = new StandIn();

  @Rule(order = 1)
  public final LabelledNode node = new LabelledNode();

  @Rule(order = 2)
  public final Workspace workspace = new Workspace();

  @Test
  public void twoJobsNeverShareADeviceAcrossKills() throws IOException {
    CompetingJobs rivals = CompetingJobs.start(workspace, standIn, "");
    Status.Task victim = rivals.workers().get(1);
    Job job = rivals.network();

    job.kill(victim.pid());
    assertThat(job.awaitReplacement(victim).task(victim.name()).gpus())
        .as("after a restart in place")
        .isEqualTo(victim.gpus());
    rivals.killAContainerOfEach();

    List<Status.Task> workers = rivals.workers();
    assertThat(workers).allMatch(node::runs);
    assertThat(standIn.lines("contexts"))
        .contains(workers.get(0).gpus().get(0) + " " + workers.get(0).pid())
        .noneMatch(line -> workers.stream().anyMatch(task -> line.endsWith(" " + task.agentPid())));
    assertThat(workspace.cluster().weft("status", job.id()).out())
        .contains(victim.gpus().get(0) + " (Stand-in for a GPU, 512 MB of 16 GB)");
    assertThat(workers.get(3).devices())
        .extracting(Status.Device::memoryBytes)
        .containsExactly(16L << 30);
  }

  @Test
  public void anInheritedListIsKeptToAndAServerSeesNoDevice() throws IOException {
    Submission submission =
        workspace
            .script(
                "echo \"$CUDA_VISIBLE_DEVICES\" >\"$TEST_DIR/$WEFT_TASK\"; until [ $(cat"
                    + " \"$TEST_DIR\"/*-? | wc -l) = 3 ]; do sleep 0.1; done")
            .with("--framework tensorflow --workers 2 --servers 1 --worker-gpus 1")
            .with("--node-label", SharedCluster.LABEL);
    workspace.run(standIn.under(submission, "export CUDA_VISIBLE_DEVICES=2,3 STAND_IN_NODE=7"));

    assertThat(List.of(seenBy("worker-0"), seenBy("worker-1")))
        .containsExactlyInAnyOrder(StandIn.uuid(7, 2), StandIn.uuid(7, 3));
    assertThat(seenBy("server-0")).isEmpty();
  }

  @Test
  public void underIsolationATaskGetsWhatCudaShows() throws IOException {
    Submission submission =
        workspace
            .script("echo \"$CUDA_VISIBLE_DEVICES\" >\"$TEST_DIR/$WEFT_TASK\"")
            .with("--workers 1 --worker-gpus 2");
    workspace.run(standIn.under(submission, "export STAND_IN_DENIED=0,2 STAND_IN_NODE=7"));

    assertThat(seenBy("worker-0")).isEqualTo(StandIn.uuid(7, 1) + "," + StandIn.uuid(7, 3));
  }

  private String seenBy(String task) throws IOException {
    return Files.readString(workspace.getRoot().toPath().resolve(task)).strip();
  }
}
