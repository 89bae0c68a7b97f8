package io.weft.it.hosts;

import static io.weft.it.hosts.HostsWorkspace.assertSpread;
import static io.weft.it.hosts.HostsWorkspace.spread;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.PublicData;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Example;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;

/**
 * Each kind of job with its tasks on different hosts. Unless a test says otherwise, a host's own
 * name means 127.0.1.1 to it, as on Debian.
 */
public class AcrossHostsIT {
  private static final int ROUNDS = 20;
  private static final int STEPS = 50;

  /** The log loss of a coin toss is 0.693, and both generated data sets are far from one. */
  private static final double LEARNED = 0.6;

  @Rule public final HostsWorkspace rig = new HostsWorkspace();
  private final Workspace workspace = rig.workspace();

  @Test
  public void anOrdinaryUserTrainsOnGeneratedRowsAndAnotherReadsTheModel() {
    workspace.assertTrained(trainAndReadAsAnotherUser(workspace.logistic()));
  }

  @Test
  public void anOrdinaryUserTrainsA9aAndAnotherReadsTheModel() throws IOException {
    Summary summary =
        trainAndReadAsAnotherUser(
            Submission.of(upload("a9a"), workspace.path("out"))
                .with("--validation", upload("a9a.t")));

    assertThat(summary.rowsPerEpoch()).containsOnly(32_561L);
    assertThat(summary.measure("logloss")).isLessThanOrEqualTo(0.326);
    assertThat(summary.measure("auc")).isGreaterThanOrEqualTo(0.901);
  }

  @Test
  public void xgboostTrainsAndPredictScoresForAnotherUser() throws IOException {
    Job trained = assertBoosts(xgboost());

    Job scored =
        workspace.run(
            Submission.predict(
                    trained.output(), workspace.path("train"), workspace.path("scores/today"))
                .with("--master-memory 5g --worker-memory 5g"));

    assertSpread(scored.status(), 2);
    assertThat(scored.predictions()).hasSize(1 + Workspace.ROWS);
    rig.sha256AsReader(workspace.path("scores/today/predictions") + "/*").expect(0);
  }

  @Test
  public void thePyTorchExampleTrains() {
    assertPyTorchTrains(pyTorch());
  }

  @Test
  public void xgboostAndPyTorchTrainWhereAHostsNameMeansASecondInterface() throws IOException {
    for (Host node : rig.hosts().nodes()) {
      node.setOwnName(Host.OwnName.SECOND_INTERFACE);
    }

    assertBoosts(xgboost());
    assertPyTorchTrains(pyTorch());
  }

  @Test
  public void xgboostTrainsBehindAFirewall() {
    assertBoosts(rig.behindFirewall(xgboost()));
  }

  /** Nothing can make gloo take its ports from a range. */
  @Test
  public void pyTorchBehindAFirewallFailsWithBothNodesAndThePort() {
    Job job = workspace.start(rig.behindFirewall(pyTorch()));

    String cause = job.finish().expect(1).summary().diagnostics().lines().findFirst().orElseThrow();

    Status status = job.status();
    assertSpread(status, 2);
    assertThat(cause)
        .contains(status.task("worker-0").host(), status.task("worker-1").host(), "--ports")
        .containsPattern("port \\d+");
  }

  private Summary trainAndReadAsAnotherUser(Submission submission) {
    Summary summary = rig.yarnJar(spread(submission)).result().expect(0).summary();
    assertSpread(
        new Job(workspace.cluster(), summary.application(), submission.output()).status(), 3);
    assertThat(rig.sha256AsReader(workspace.path("out/model/weights.safetensors")).expect(0).out())
        .startsWith(summary.modelSha256());
    return summary;
  }

  private Submission xgboost() {
    return spread(workspace.logistic()).with("--model xgboost --epochs " + ROUNDS);
  }

  private Submission pyTorch() {
    java.nio.file.Path python =
        Installation.ENVIRONMENTS.resolve(
            Build.ENVIRONMENTS.relativize(Build.installed("pytorch/bin/python")));
    return spread(
        new Example("pytorch", python).submission(workspace.path("torch"), "--steps", STEPS));
  }

  private Job assertBoosts(Submission submission) {
    Job job = workspace.run(submission);
    Summary summary = job.finish().summary();
    assertSpread(job.status(), 3);
    assertThat(summary.recoveries()).isEmpty();
    assertThat(summary.rowsPerEpoch()).hasSize(ROUNDS).containsOnly((long) Workspace.ROWS);
    assertThat(summary.measure("logloss")).isLessThan(LEARNED);
    return job;
  }

  private void assertPyTorchTrains(Submission submission) {
    Job job = workspace.run(submission);
    assertSpread(job.status(), 2);
    assertThat(job.finish().summary().recoveries()).isEmpty();
    assertThat(Example.Metrics.of(job).steps()).isEqualTo(STEPS);
    assertThat(Example.Metrics.of(job).loss()).isLessThan(LEARNED);
  }

  private Path upload(String name) throws IOException {
    return workspace.write(name, Files.readString(PublicData.file("a9a/" + name)));
  }
}
