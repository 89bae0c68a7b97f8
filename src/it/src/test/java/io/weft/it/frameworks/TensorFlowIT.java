package io.weft.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.Lab;
import io.weft.it.rig.Example;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;

/** Both of TensorFlow's strategies. */
public class TensorFlowIT {
  @Rule public final Lab lab = new Lab();

  private final Example example = Example.in("tensorflow", "tensorflow");

  @Test
  public void mirroredWorkersResumeAfterAKill() {
    Trial trial = new Trial(lab, example, 80, submission -> submission, List.of());
    double calm = trial.calmLoss();
    Job job = trial.start();

    trial.kill(job, "worker-1", Status.Task::pid);

    trial.assertRecovered(job, calm, 1e-3, "worker-1");
  }

  @Test
  public void withAServerTheChiefDecidesAndTheRestAreStopped() {
    Job job = lab.run(example.submission(lab.path("out"), "--steps", 30).with("--servers 1"));

    assertThat(Example.Metrics.of(job).loss()).isLessThan(0.65);
    assertThat(job.finish().summary().recoveries()).isEmpty();
  }
}
