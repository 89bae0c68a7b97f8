package io.weft.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Example;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;

/** Both of TensorFlow's strategies. */
public class TensorFlowIT {
  @Rule public final Workspace workspace = new Workspace();

  private final Example example = Example.in("tensorflow", "tensorflow");

  @Test
  public void mirroredWorkersResumeAfterAKill() {
    ExampleRun run = new ExampleRun(workspace, example, 80, submission -> submission, List.of());
    double undisturbed = run.undisturbedLoss();
    Job job = run.start();

    run.kill(job, "worker-1", Status.Task::pid);

    run.assertRecovered(job, undisturbed, 1e-3, "worker-1");
  }

  @Test
  public void withAServerTheChiefDecidesAndTheRestAreStopped() {
    Job job =
        workspace.run(example.submission(workspace.path("out"), "--steps", 30).with("--servers 1"));

    assertThat(Example.Metrics.of(job).loss()).isLessThan(0.65);
    assertThat(job.finish().summary().recoveries()).isEmpty();
  }
}
