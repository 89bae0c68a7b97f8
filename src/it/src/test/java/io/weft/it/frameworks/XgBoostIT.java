package io.weft.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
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
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aPackedEnvironmentIsUploadedOnceAndTheGroupResumesAfterAKill() throws IOException {
    new Clicks().write(workspace.cluster().hdfs(), workspace.path("clicks"), 5000, false);
    ExampleRun run =
        new ExampleRun(
            workspace,
            new Example("xgboost", "env/bin/python"),
            80,
            submission ->
                submission
                    .with("--archives", Build.installed("xgboost.tar.gz") + "#env")
                    .with("--input", workspace.path("clicks"))
                    .with("--cache-dir", workspace.path("cache")),
            List.of("--features", "100"));
    double undisturbed = run.undisturbedLoss();
    List<Long> uploaded = uploadTimes();
    Job job = run.start();

    run.kill(job, "worker-0", Status.Task::pid);

    run.assertRecovered(job, undisturbed, 1e-3, "worker-0");
    assertThat(uploadTimes()).hasSize(1).isEqualTo(uploaded);
  }

  private List<Long> uploadTimes() throws IOException {
    return Arrays.stream(workspace.cluster().hdfs().globStatus(workspace.path("cache/*.tar.gz")))
        .map(FileStatus::getModificationTime)
        .toList();
  }
}
