package io.weft.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Job;
import io.weft.it.rig.Result;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.Rule;
import org.junit.Test;

/** The main job, from {@code yarn jar} to the output folder. */
public class YarnJarIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void trainsOnHdfsWithOnlyHadoopOnTheClassPath() throws IOException {
    Submission submission =
        workspace
            .logistic()
            .with("--name", "nightly clicks")
            .with(
                "--queue batch --priority 3 --tags ads,nightly --worker-memory 512m --server-memory"
                    + " 512m --master-memory 512m");

    Result result = workspace.yarnJar(submission.words()).result().expect(0);

    Summary summary = result.summary();
    Job job =
        workspace.adopt(new Job(workspace.cluster(), summary.application(), submission.output()));
    workspace.assertTrained(summary);
    assertThat(summary.recoveries()).isEmpty();
    assertThat(result.err().lines().limit(2))
        .satisfiesExactly(
            first -> assertThat(first).contains(job.id()),
            second -> assertThat(second).contains("/proxy/" + job.id()));

    assertThat(new String(job.read("summary.json"), UTF_8)).isEqualTo(result.out());
    assertThat(Hashing.sha256().hashBytes(job.read("model/weights.safetensors")))
        .hasToString(summary.modelSha256());
    assertThat(new String[] {"_SUCCESS", "events.jsonl", "report.html", "model/model.json"})
        .allMatch(job::has);
    assertThat(job.status().state()).isEqualTo("SUCCEEDED");
    assertThat(workspace.cluster().hdfs().exists(new Path(".weft/staging", job.id()))).isFalse();
    assertThat(
            workspace
                .cluster()
                .weft("checkpoints", "verify", workspace.path("out.checkpoints"))
                .expect(0)
                .out())
        .contains("OK");

    ApplicationReport report = job.report();
    assertThat(report.getFinalApplicationStatus()).isEqualTo(FinalApplicationStatus.SUCCEEDED);
    assertThat(report.getName()).isEqualTo("nightly clicks");
    assertThat(report.getQueue()).endsWith("batch");
    assertThat(report.getPriority().getPriority()).isEqualTo(3);
    assertThat(report.getApplicationTags()).containsExactlyInAnyOrder("ads", "nightly");

    Submission withoutScheme = submission.with("--output", workspace.path("out").toUri().getPath());
    assertThat(workspace.cluster().weft(withoutScheme.words()).expect(0).summary())
        .as("the same command again")
        .isEqualTo(summary);
    assertThat(workspace.cluster().weft(withoutScheme.with("--l2 0.5").words()).expect(2).err())
        .contains("--l2", "--overwrite");
    assertThat(
            workspace
                .cluster()
                .weft(withoutScheme.with("--input", workspace.path("train/part-0")).words())
                .expect(2)
                .err())
        .contains("--input", "--overwrite");
  }

  @Test
  public void weftsOwnJarIsUploadedOnceAndAJobWithoutACacheStillRuns() throws IOException {
    FileSystem hdfs = workspace.cluster().hdfs();
    Submission job =
        workspace
            .script("true")
            .with("--workers 1")
            .withSwitch("--overwrite")
            .with("--cache-dir", workspace.path("cache"));
    workspace.run(job);
    String name = MoreFiles.asByteSource(Build.RUNTIME_JAR).hash(Hashing.sha256()) + ".jar";
    long uploaded = hdfs.getFileStatus(workspace.path("cache/" + name)).getModificationTime();

    workspace.run(job);
    assertThat(hdfs.getFileStatus(workspace.path("cache/" + name)).getModificationTime())
        .isEqualTo(uploaded);

    workspace.run(job.with("--cache-dir", workspace.path("cache/" + name + "/below-a-file")));
  }
}
