package io.weft.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.Lab;
import io.weft.it.rig.Build;
import io.weft.it.rig.Clicks;
import io.weft.it.rig.Example;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.junit.Rule;
import org.junit.Test;

/** XGBoost's Python package, from a shipped environment, reading its shares of HDFS. */
public class XgBoostIT {
  @Rule public final Lab lab = new Lab();

  @Test
  public void aPackedEnvironmentIsUploadedOnceAndTheGroupResumesAfterAKill() throws IOException {
    new Clicks().write(lab.cluster().hdfs(), lab.path("clicks"), 5000, false);
    Trial trial =
        new Trial(
            lab,
            new Example("xgboost", "env/bin/python"),
            80,
            submission ->
                submission
                    .with("--archives", Build.installed("xgboost.tar.gz") + "#env")
                    .with("--input", lab.path("clicks"))
                    .with("--cache-dir", lab.path("cache")),
            List.of("--features", "100"));
    double calm = trial.calmLoss();
    List<Long> uploaded = uploadTimes();
    Job job = trial.start();

    trial.kill(job, "worker-0", Status.Task::pid);

    trial.assertRecovered(job, calm, 1e-3, "worker-0");
    assertThat(uploadTimes()).hasSize(1).isEqualTo(uploaded);
  }

  private List<Long> uploadTimes() throws IOException {
    return Arrays.stream(lab.cluster().hdfs().globStatus(lab.path("cache/*.tar.gz")))
        .map(FileStatus::getModificationTime)
        .toList();
  }
}
