package io.weft.it.versions;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import com.google.common.io.MoreFiles;
import io.weft.it.fixture.Daemons;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Platform;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/**
 * The main job, from a lone copy of {@code weft.jar}, with old libraries among the user's jars.
 * With the other tests' cluster and {@link JavaEightIT}, these pair each Hadoop from 3.3 with each
 * scheduler and with each Java that it runs on. The daemons of 3.1 and 3.2 need Java 8.
 */
@RunWith(Parameterized.class)
public class PlatformsIT {
  private static final String SCHEDULERS =
      "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";

  @Rule(order = 0)
  public final Daemons daemons;

  @Rule(order = 1)
  public final Workspace workspace;

  private final Platform platform;
  private final String queue;
  private final boolean namesItsJava;

  public PlatformsIT(String hadoop, String scheduler, int java, int daemonsJava, String queue) {
    this.platform = Platform.of(hadoop, java);
    this.queue = queue;
    this.namesItsJava = java != daemonsJava;
    daemons =
        new Daemons(
            Platform.of(hadoop, daemonsJava),
            1,
            Map.of(
                YarnConfiguration.RM_SCHEDULER,
                SCHEDULERS + scheduler,
                YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS,
                "false"));
    workspace = new Workspace(daemons::cluster);
  }

  /** The Fair scheduler has no queue until a job names one. */
  @Parameterized.Parameters(name = "Hadoop {0}, {1}, Java {2}, daemons on {3}")
  public static Object[][] platforms() {
    return new Object[][] {
      {"3.1.1", "capacity.CapacityScheduler", 17, 8, "default"},
      {"3.2.1", "fair.FairScheduler", 17, 8, "nightly"},
      {"3.3.6", "fair.FairScheduler", 17, 17, "nightly"},
      {"3.4.3", "fair.FairScheduler", 25, 25, "nightly"},
      {"3.5.0", "fair.FairScheduler", 17, 17, "nightly"},
      {"3.5.0", "capacity.CapacityScheduler", 25, 25, "default"}
    };
  }

  @Test
  public void trainsAndOutlivesItsMaster() throws Exception {
    Path jar = Files.copy(Build.WEFT_JAR, workspace.getRoot().toPath().resolve("weft.jar"));
    List<Path> old = MoreFiles.listFiles(Build.installed("old-jars"));
    Submission submission =
        workspace
            .controlled()
            .with("--workers 1 --queue " + queue)
            .with("--jars", Build.TRAINERS_JAR + "," + Joiner.on(',').join(old))
            .with("--files", Joiner.on(',').join(old));
    if (namesItsJava) {
      submission = submission.with("--java-home", platform.javaHome());
    }
    workspace.control().holdBack();

    try (Child submit =
        platform.yarnJar(
            workspace.getRoot().toPath(),
            workspace.cluster().confFolder(),
            jar,
            submission.words())) {
      Job job =
          workspace.adopt(new Job(workspace.cluster(), submit.application(), submission.output()));
      Status before = job.awaitCheckpoint();
      assertThat(
              workspace
                  .cluster()
                  .yarn()
                  .getApplicationReport(ApplicationId.fromString(job.id()))
                  .getQueue())
          .endsWith(queue);
      long worker = before.task("worker-0").pid();
      assertThat(Path.of("/proc/" + worker + "/exe").toRealPath()).startsWith(platform.javaHome());
      assertThat(classPathOf(worker))
          .contains(platform.hadoop().toString(), "guava-11", "netty-all-4.0", "protobuf-java-2.5");
      assertThat(classPathOf(before.masterPid()))
          .doesNotContain("__weft__/jars", "guava-11", "netty-all-4.0", "protobuf-java-2.5");
      assertThat(new File("/proc/" + before.masterPid() + "/cwd").list())
          .contains("__weft__")
          .noneMatch(name -> name.endsWith(".jar"));

      String archive = awaitArchiveOf(before.masterPid());
      job.kill(before.masterPid());
      Status after =
          job.await("the next master", status -> status.attempt() == 2 && status.isWhole());
      assertThat(after.task("worker-0").pid()).isEqualTo(worker);
      assertThat(Path.of("/proc/" + after.masterPid() + "/maps")).content().contains(archive);

      assertThat(workspace.letFinish(job)).isEqualTo(submit.result().expect(0).summary());
    }
  }

  /** The name of the archive of shared classes that the node of this process makes. */
  private static String awaitArchiveOf(long pid) {
    File folder = new File(variableOf(pid, "LOCAL_USER_DIRS"), "weft-classes");
    return await("an archive")
        .until(
            () -> folder.list((parent, name) -> name.endsWith(".jsa")),
            names -> names != null && names.length > 0)[0];
  }

  private static String classPathOf(long pid) {
    return variableOf(pid, "CLASSPATH");
  }

  private static String variableOf(long pid, String name) {
    return Processes.environment(pid).stream()
        .filter(entry -> entry.startsWith(name + "="))
        .findAny()
        .orElseThrow()
        .substring(name.length() + 1);
  }
}
