package io.weft.it.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Result;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import io.weft.it.trainer.TrainerControl;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.rules.ExternalResource;
import org.junit.runner.Description;
import org.junit.runners.model.Statement;

/** A {@link Workspace} on the cluster of several hosts, which it leaves whole for the next test. */
final class HostsWorkspace extends ExternalResource {
  /** Over half of a NodeManager's default 8 GB, so that no two containers share a host. */
  private static final String A_HOST_EACH =
      "--master-memory 5g --worker-memory 5g --server-memory 5g";

  private static final String PORTS = "20000-20019";

  private final Workspace workspace = new Workspace(() -> HostCluster.get().cluster());
  private TrainerControl control;

  @Override
  public Statement apply(Statement test, Description description) {
    // The cluster is restored first, so that the workspace can end the jobs.
    return workspace.apply(super.apply(test, description), description);
  }

  @Override
  protected void before() throws IOException {
    Path folder = Files.createTempDirectory(hosts().installation().sharedFolder(), "control-");
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
    control = new TrainerControl(folder);
  }

  @Override
  protected void after() {
    try {
      hosts().restore();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Workspace workspace() {
    return workspace;
  }

  HostCluster hosts() {
    return HostCluster.get();
  }

  /** In a folder that the hosts can see, which the workspace's own is not. */
  TrainerControl control() {
    return control;
  }

  /** Puts the master and each task on a host of its own. */
  static Submission spread(Submission submission) {
    return submission.with(A_HOST_EACH);
  }

  /** Checks that the job has had this many tasks, each on a host of its own. */
  static void assertSpread(Status status, int tasks) {
    assertThat(status.tasks())
        .extracting(Status.Task::host)
        .hasSize(tasks)
        .doesNotHaveDuplicates()
        .allMatch(host -> host.startsWith("node"));
  }

  /** A sync job of two workers and a server, which obey {@link #control}. */
  Submission controlled() {
    return spread(workspace.controlled())
        .with(
            "--env",
            TrainerControl.VARIABLE + "=" + hosts().installation().onHosts(control.folder()))
        .with("--mode sync --batch-size 192");
  }

  /** Puts every node behind a firewall, and gives the job the range that it leaves open. */
  Submission behindFirewall(Submission submission) {
    hosts().nodes().forEach(node -> hosts().network().firewall(node, PORTS));
    return submission.with("--ports", PORTS);
  }

  /**
   * Lets a job of {@link #controlled} trainers run to its end, and checks that every row counted.
   */
  Summary letFinish(Job job) {
    control.letGo();
    return workspace.letFinish(job);
  }

  /** Starts {@code yarn jar weft.jar} on the gateway, in the submitter's Unix account. */
  Child yarnJar(Submission submission) {
    List<Object> words = new ArrayList<>(List.of("yarn", "jar", Installation.WEFT_JAR));
    words.addAll(submission.words());
    return hosts().gateway().start(Account.SUBMITTER, words);
  }

  /** Reads a file on the gateway, in another user's Unix account, and prints its SHA-256. */
  Result sha256AsReader(Object file) {
    return hosts()
        .gateway()
        .start(
            Account.READER,
            List.of("bash", "-o", "pipefail", "-c", "hdfs dfs -cat \"$0\" | sha256sum", file))
        .result();
  }
}
