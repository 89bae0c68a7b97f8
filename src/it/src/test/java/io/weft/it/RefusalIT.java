package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Result;
import io.weft.it.rig.Submission;
import java.io.IOException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.junit.Rule;
import org.junit.Test;

/** What cannot work is refused before YARN hears of it. */
public class RefusalIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void anUnknownOption() throws Exception {
    assertRefused(workspace.logistic().with("--wrokers 3"), "--wrokers", "--workers");
  }

  @Test
  public void aMissingInput() throws Exception {
    assertRefused(
        workspace.logistic().with("--input", workspace.path("nowhere")), "--input", "nowhere");
  }

  @Test
  public void anInputOfEmptyParts() throws Exception {
    workspace.write("empty/part-0", "");
    workspace.write("empty/_SUCCESS", "");
    assertRefused(
        workspace.logistic().with("--input", workspace.path("empty")), "--input", "no rows");
  }

  @Test
  public void anOutputFolderWithSomeoneElsesFiles() throws Exception {
    workspace.write("theirs/part-0", "precious");
    assertRefused(workspace.logistic().with("--output", workspace.path("theirs")), "not empty");
    assertThat(workspace.cluster().hdfs().listStatus(workspace.path("theirs"))).hasSize(1);
  }

  @Test
  public void anUnknownQueue() throws Exception {
    assertRefused(workspace.logistic().with("--queue bach"), "bach", "batch");
  }

  @Test
  public void anUnknownNodeLabel() throws Exception {
    assertRefused(workspace.logistic().with("--node-label slow"), "--node-label slow");
  }

  @Test
  public void aContainerLargerThanAnyNode() throws Exception {
    assertRefused(
        workspace.logistic().with("--worker-memory 9g"), "9216", "8192", "--worker-memory");
  }

  @Test
  public void moreGpusThanAnyNodeHas() throws Exception {
    assertRefused(workspace.logistic().with("--worker-gpus 5"), "--worker-gpus is 5", "4 GPUs");
  }

  @Test
  public void moreWorkersThanTheClusterCanEverHold() throws Exception {
    assertRefused(
        workspace.logistic().with("--workers 7 --worker-gpus 2"), "7 workers", "at most 6");
  }

  @Test
  public void moreGpusThanOneUserMayHaveInTheQueue() throws Exception {
    assertRefused(
        workspace.logistic().with("--workers 5 --worker-gpus 2 --queue batch"),
        "can have 4 in queue batch",
        "6 of 12 GPUs",
        "user-limit-factor is 1");
  }

  @Test
  public void aModelThatIsInNoJar() throws Exception {
    assertRefused(
        workspace.logistic().with("--model com.example.Absent"), "com.example.Absent", "--jars");
  }

  private void assertRefused(Submission submission, String... words)
      throws IOException, YarnException {
    int before = workspace.cluster().yarn().getApplications().size();

    Result result = workspace.cluster().weft(submission.words()).expect(2);

    assertThat(result.err()).contains(words);
    assertThat(result.out()).isEmpty();
    assertThat(workspace.cluster().yarn().getApplications()).hasSize(before);
    assertThat(workspace.cluster().hdfs().exists(workspace.path("out"))).isFalse();
  }
}
