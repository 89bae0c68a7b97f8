package io.weft.it.secure;

import static io.weft.it.rig.Waiting.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Cluster;
import io.weft.it.rig.Job;
import io.weft.it.rig.Result;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.junit.After;
import org.junit.Before;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;

/** Secure clusters whose delegation tokens live for a minute. Input is on the second one. */
public class KerberosIT {
  @ClassRule public static final Realm REALM = new Realm();

  @Rule public final Workspace workspace = new Workspace(REALM::cluster);

  private final Secrets secrets = new Secrets();
  private final List<Child> clients = new ArrayList<>();
  private Submission submission;

  @Before
  public void giveAliceHerFolders() throws IOException {
    Cluster other = REALM.otherCluster();
    Path input = other.hdfs().makeQualified(new Path("/input-" + UUID.randomUUID()));
    FileUtil.copy(
        workspace.cluster().hdfs(),
        workspace.path("train"),
        other.hdfs(),
        input,
        false,
        other.conf());
    workspace.cluster().hdfs().setOwner(workspace.path("train").getParent(), "alice", null);
    submission = workspace.controlled().with("--input", input).with("--workers 1");
  }

  @After
  public void endClients() {
    clients.forEach(Child::close);
  }

  @Test
  public void withAKeytabAJobOutlivesItsTokensAndItsMasterAndWithoutItFailsClearly()
      throws Exception {
    workspace.control().holdBack();

    Child withKeytab =
        submit(
            Map.of(),
            submission
                .with("--principal alice")
                .with("--keytab", Realm.KEYTAB)
                .with("--view-acl dr.who")
                .withSwitch("--encrypt"));
    Job job =
        workspace.adopt(
            new Job(workspace.cluster(), withKeytab.application(), submission.output()));
    long expiry = job.report().getSubmitTime() + Realm.TOKEN_LIFE.toMillis();
    Status first = job.awaitCheckpoint();
    assertThat(secrets.collect(first.masterPid())).contains("weft.keytab");
    assertThat(secrets.renewers())
        .as("the ResourceManager's user")
        .contains(System.getProperty("user.name"));
    assertThat(Secrets.renewersAtLaunch(first.task("worker-0").pid()))
        .as("the ResourceManager keeps the tokens for the logs alive")
        .containsOnly(System.getProperty("user.name"));
    assertThat(secrets.collect(first.task("worker-0").pid()))
        .contains("weft.job.secret", "weft.tls.key")
        .doesNotContain("weft.keytab");
    for (String route : List.of("", "api/job", "api/events", "api/log?task=worker-0", "metrics")) {
      secrets.search(
          "the route /" + route,
          Resources.toString(
              URI.create(
                      job.report().getTrackingUrl()
                          + route
                          + (route.contains("?") ? "&" : "?")
                          + "proxyapproved=true")
                  .toURL(),
              UTF_8));
    }
    UnauthenticatedClients.sendNoise(first);
    job.awaitProgress();

    // Only now, so that it has the machine to start on while its tokens run down.
    Child withoutKeytab =
        submitWith(
            REALM.tokensOfAlice(), submission.with("--output", workspace.path("withoutKeytab")));
    Result failed = withoutKeytab.result().expect(1);
    assertThat(failed.err())
        .containsSubsequence("Warning: The job's delegation tokens expire at", "Submitted");
    assertThat(failed.summary().diagnostics())
        .contains("delegation tokens expire at", "--keytab", "Stopped at step");
    assertThat(
            workspace
                .cluster()
                .weft("checkpoints", "verify", workspace.path("withoutKeytab.checkpoints"))
                .expect(0)
                .out())
        .contains("OK");

    await("the first tokens' end").until(() -> System.currentTimeMillis() > expiry);
    long saved = job.await("a running job", Status::isRunning).checkpointStep();
    job.await("a checkpoint by the first server", status -> status.checkpointStep() > saved);
    job.kill(first.masterPid());
    job.await("the next master", status -> status.attempt() == 2 && status.isWhole());
    // A new container, and a new process in an old one. Both must read from HDFS.
    job.kill(first.task("server-0").agentPid());
    job.kill(first.task("worker-0").pid());
    job.awaitReplacement(first.task("server-0"));
    secrets.collect(job.awaitReplacement(first.task("worker-0")).task("worker-0").pid());

    assertThat(workspace.letFinish(job).recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactlyInAnyOrder("master", "server-0", "worker-0");
    assertThat(withKeytab.result().expect(0).err()).doesNotContain("Warning");
    secrets.search("the clients' output", withKeytab.err() + withKeytab.out() + failed.err());
    secrets.search("the report", job.text("report.html") + job.text("events.jsonl"));
    secrets.search(Realm.FOLDER.resolve("main/weft-cluster/logs"));
    secrets.assertNoneIsFound();
  }

  @Test
  public void aJobSubmittedWithTokensAloneRunsAndLeavesThemGood() throws Exception {
    Credentials tokens = REALM.tokensOfAlice();
    Summary summary = submitWith(tokens, submission).result().expect(0).summary();

    workspace.assertTrained(summary);
    // YARN would cancel them as the job's last container ends.
    await("the job's containers to end")
        .until(
            new Job(workspace.cluster(), summary.application(), submission.output())::processes,
            List::isEmpty);
    Token<?> token =
        tokens.getToken(new Text(workspace.cluster().hdfs().getCanonicalServiceName()));
    assertThat(token.renew(workspace.cluster().conf())).isPositive();
  }

  @Test
  public void withoutALoginOrWithAWrongOneTheCauseIsNamed() {
    Child nobody = submit(Map.of("KRB5CCNAME", workspace.getRoot() + "/none"), submission);
    Child impostor =
        submit(Map.of(), submission.with("--principal bob").with("--keytab", Realm.KEYTAB));

    assertThat(nobody.result().expect(2).err()).contains("kinit", "--keytab");
    assertThat(impostor.result().expect(2).err()).contains("Cannot log in as bob");
  }

  private Child submitWith(Credentials tokens, Submission job) throws IOException {
    File file = new File(workspace.newFolder(), "tokens");
    tokens.writeTokenStorageFile(new Path(file.toURI()), workspace.cluster().conf());
    return submit(Map.of("HADOOP_TOKEN_FILE_LOCATION", file.toString()), job);
  }

  private Child submit(Map<String, String> more, Submission job) {
    Map<String, String> environment = new HashMap<>(REALM.environment());
    environment.putAll(more);
    Child client =
        new Child(
            workspace.getRoot().toPath(),
            environment,
            Stream.concat(Stream.of(Build.SCRIPT), job.words().stream()).toList());
    clients.add(client);
    return client;
  }
}
