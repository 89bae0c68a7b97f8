package io.weft.it.stores;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Platform;
import io.weft.it.rig.Result;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;

/** {@code --output} on S3, through Hadoop's own connector. */
public class ObjectStoreIT {
  @ClassRule public static final S3Server S3 = new S3Server();

  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aResultIsFencedOnHdfsAndCopiedAndStandsUntilTheNext() throws Exception {
    Submission submission =
        workspace.controlled().with("--workers 1 --output " + S3Server.BUCKET + "/nightly");
    Job first = startHeldBack(submission);
    first.kill(first.awaitCheckpoint().masterPid());
    first.await("the next master", status -> status.attempt() == 2 && status.isWhole());
    workspace.control().letGo();
    Summary summary = weft(submission.words()).expect(0).summary();

    workspace.assertTrained(summary);
    Map<String, String> result = S3.objects("nightly/");
    assertThat(result.get("_SUCCESS")).contains(first.id());
    assertThat(
            Hashing.sha256()
                .hashString(result.get("model/weights.safetensors"), StandardCharsets.ISO_8859_1))
        .hasToString(summary.modelSha256());
    assertThat(S3.objects("").keySet())
        .contains("nightly/_SUCCESS")
        .noneMatch(key -> key.matches(".*(checkpoint|_attempt|_incoming).*"));
    assertThat(weft(List.of("checkpoints", "verify", submission.output())).expect(0).out())
        .contains("hdfs://", "/.weft/checkpoints/s3a/results/nightly.checkpoints/checkpoint-");

    Job killed = startHeldBack(submission.with("--seed 2").withSwitch("--overwrite"));
    weft(List.of("kill", killed.id())).expect(0);
    result.keySet().removeIf(name -> name.startsWith("_weft-"));
    assertThat(S3.objects("nightly/"))
        .containsAllEntriesOf(result)
        .containsKey("_unfinished/summary.json");

    workspace.control().letGo();
    String next = weft(submission.with("--seed 2").words()).expect(0).summary().application();
    assertThat(S3.objects("nightly/").get("_SUCCESS")).contains(next);
    assertThat(S3.objects("nightly/_unfinished")).isEmpty();
  }

  @Test
  public void aModelOnTheStoreScoresRowsIntoIt() throws Exception {
    String model = S3Server.BUCKET + "/model";
    weft(workspace.logistic().with("--workers 1 --epochs 1 --output " + model).words()).expect(0);
    // The NodeManagers have no connector, so they could not fetch the model themselves.
    weft(Submission.predict(model, workspace.path("validation"), S3Server.BUCKET + "/scores")
            .words())
        .expect(0);

    assertThat(
            S3.objects("scores/predictions/").values().stream()
                .mapToLong(part -> part.lines().count() - 1)
                .sum())
        .isEqualTo(Workspace.VALIDATION_ROWS);
  }

  @Test
  public void whatIsUnsafeThereIsRefused() throws Exception {
    S3.put("mine/model/net.py", "mine");
    Submission submission = workspace.logistic().with("--output " + S3Server.BUCKET + "/mine");

    assertThat(weft(submission.withSwitch("--overwrite").words()).expect(2).err())
        .startsWith(S3Server.BUCKET + "/mine/model/net.py lies");
    assertThat(
            weft(submission.with("--checkpoint-dir", S3Server.BUCKET + "/kept").words())
                .expect(2)
                .err())
        .contains("in one step", "HDFS");
    assertThat(S3.objects("mine/")).isEqualTo(Map.of("model/net.py", "mine"));
  }

  private Job startHeldBack(Submission submission) {
    workspace.control().holdBack();
    String id = weft(submission.withSwitch("--detach").words()).expect(0).out().strip();
    // This JVM has no connector, so it knows the job by its id alone.
    return workspace.adopt(new Job(workspace.cluster(), id, submission.output()));
  }

  /** As {@code yarn jar} on a cluster that has the connector on its class paths. */
  private Result weft(List<String> words) {
    String connector = Build.installed("hadoop-aws") + "/*";
    List<Object> command =
        Platform.BUILT.command(
            workspace.getRoot().toPath(),
            workspace.cluster().confFolder() + ":" + connector,
            "org.apache.hadoop.util.RunJar",
            Build.WEFT_JAR);
    command.addAll(words);
    command.addAll(S3.options());
    command.add(
        "-Dyarn.application.classpath=%s,%s"
            .formatted(workspace.cluster().conf().get("yarn.application.classpath"), connector));
    try (Child child = new Child(workspace.getRoot().toPath(), Map.of(), command)) {
      return child.result();
    }
  }
}
