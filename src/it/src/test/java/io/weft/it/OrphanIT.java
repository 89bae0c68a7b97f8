package io.weft.it;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Result;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.trainer.Mischief;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;

/** Nothing outlives its job, not even a process that has left its session. */
public class OrphanIT {
  @Rule public final Lab lab = new Lab();

  @Test
  public void straysEndWithTheirAgentAndWithTheSubmittingCommand() throws IOException {
    Submission submission = lab.puppet().with("--workers 1");
    lab.strings().holdBack();
    Child submit = lab.yarnJar(submission.words());
    Job job = lab.adopt(new Job(lab.cluster(), submit.application(), submission.output()));
    Status status = job.await("training", Status::isWhole);

    ProcessHandle first = spawn(job);
    job.kill(status.task("worker-0").agentPid());
    await("the first stray's end").until(() -> !job.processes().contains(first));
    job.awaitReplacement(status.task("worker-0"));
    assertThat(lab.cluster().start(submission).id()).as("a scheduler's retry").isEqualTo(job.id());

    spawn(job);
    submit.handle().destroy();
    Result result = submit.result().expect(3);

    assertThat(result.summary().state()).isEqualTo("KILLED");
    assertThat(job.has("_SUCCESS")).isFalse();
    assertThat(lab.cluster().hdfs().exists(new Path(".weft/staging", job.id()))).isFalse();
    Lab.assertNoProcessIsLeft(job);
  }

  private ProcessHandle spawn(Job job) {
    lab.strings().order("worker-0", Mischief.SPAWN);
    return await("a stray").until(() -> Strays.of(job), Optional::isPresent).orElseThrow();
  }
}
