package io.weft.it;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.SpawnedProcesses;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Result;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.trainer.InjectedFault;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;

/** Nothing outlives its job, not even a process that has left its session. */
public class OrphanIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void detachedProcessesEndWithTheirAgentAndWithTheSubmittingCommand() throws IOException {
    Submission submission = workspace.controlled().with("--workers 1");
    workspace.control().holdBack();
    Child submit = workspace.yarnJar(submission.words());
    Job job =
        workspace.adopt(new Job(workspace.cluster(), submit.application(), submission.output()));
    Status status = job.await("training", Status::isWhole);

    ProcessHandle first = spawn(job);
    job.kill(status.task("worker-0").agentPid());
    await("the end of the first detached process").until(() -> !job.processes().contains(first));
    job.awaitReplacement(status.task("worker-0"));
    assertThat(workspace.cluster().start(submission).id())
        .as("a scheduler's retry")
        .isEqualTo(job.id());

    spawn(job);
    Path staging = new Path(".weft/staging", job.id());
    assertThat(workspace.cluster().hdfs().exists(staging)).isTrue();
    submit.handle().destroy();
    Result result = submit.result().expect(3);

    assertThat(result.summary().state()).isEqualTo("KILLED");
    assertThat(job.has("_SUCCESS")).isFalse();
    assertThat(workspace.cluster().hdfs().exists(staging)).isFalse();
    Workspace.assertNoProcessIsLeft(job);
  }

  private ProcessHandle spawn(Job job) {
    workspace.control().order("worker-0", InjectedFault.SPAWN);
    return await("a detached process")
        .until(() -> SpawnedProcesses.of(job), Optional::isPresent)
        .orElseThrow();
  }
}
