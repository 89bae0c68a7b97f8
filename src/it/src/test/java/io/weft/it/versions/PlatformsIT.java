package io.weft.it.versions;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import com.google.common.io.MoreFiles;
import io.weft.it.Lab;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Platform;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.cli.DefaultParser;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.util.ClassUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.ExternalResource;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/**
 * The main job, from a lone copy of {@code weft.jar}, with old libraries among the user's jars.
 * With the other tests' cluster and {@link JavaEightIT}, these pair each Hadoop with each scheduler
 * and with each Java that it runs on.
 */
@RunWith(Parameterized.class)
public class PlatformsIT {
  private static final String SCHEDULERS =
      "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";

  @Rule(order = 0)
  public final TemporaryFolder folder = new TemporaryFolder();

  @Rule(order = 1)
  public final ExternalResource running =
      new ExternalResource() {
        @Override
        protected void before() {
          mini = startCluster(folder.getRoot().toPath());
        }

        @Override
        protected void after() {
          IOUtils.closeStream(mini::close);
        }
      };

  @Rule(order = 2)
  public final Lab lab = new Lab(() -> this.mini.cluster());

  private final Platform platform;
  private final String scheduler;
  private MiniCluster mini;

  public PlatformsIT(String hadoop, String scheduler, int java) {
    this.platform = Platform.of(hadoop, java);
    this.scheduler = scheduler;
  }

  @Parameterized.Parameters(name = "Hadoop {0}, {1}, Java {2}")
  public static Object[][] platforms() {
    return new Object[][] {
      {"3.3.6", "fair.FairScheduler", 17},
      {"3.4.3", "fair.FairScheduler", 25},
      {"3.5.0", "fair.FairScheduler", 17},
      {"3.5.0", "capacity.CapacityScheduler", 25}
    };
  }

  @Test
  public void trainsAndOutlivesItsMaster() throws IOException {
    Path jar = Files.copy(Build.WEFT_JAR, lab.getRoot().toPath().resolve("weft.jar"));
    List<Path> old = MoreFiles.listFiles(Build.installed("old-jars"));
    Submission submission =
        lab.puppet()
            .with("--workers 1 --queue default")
            .with("--jars", Build.TRAINERS_JAR + "," + Joiner.on(',').join(old))
            .with("--files", Joiner.on(',').join(old));
    lab.strings().holdBack();

    try (Child submit =
        platform.yarnJar(
            lab.getRoot().toPath(), lab.cluster().confFolder(), jar, submission.words())) {
      Job job = lab.adopt(new Job(lab.cluster(), submit.application(), submission.output()));
      Status before = job.awaitCheckpoint();
      long worker = before.task("worker-0").pid();
      assertThat(Path.of("/proc/" + worker + "/exe").toRealPath()).startsWith(platform.javaHome());
      assertThat(classPathOf(worker))
          .contains(platform.hadoop().toString(), "guava-11", "netty-all-4.0", "protobuf-java-2.5");
      assertThat(classPathOf(before.masterPid())).doesNotContain("__weft__/jars");
      assertThat(new File("/proc/" + before.masterPid() + "/cwd").list())
          .contains("__weft__")
          .noneMatch(name -> name.endsWith(".jar"));

      job.kill(before.masterPid());
      Status after =
          job.await("the next master", status -> status.attempt() == 2 && status.isWhole());
      assertThat(after.task("worker-0").pid()).isEqualTo(worker);

      assertThat(lab.letFinish(job)).isEqualTo(submit.result().expect(0).summary());
    }
  }

  private static String classPathOf(long pid) {
    return Processes.environment(pid).stream()
        .filter(entry -> entry.startsWith("CLASSPATH="))
        .findAny()
        .orElseThrow();
  }

  /** Its containers have all of Hadoop's jars, as on a real cluster. */
  private MiniCluster startCluster(Path dir) {
    // The local cluster's own command line needs a newer Commons CLI than Hadoop 3.3 has.
    String classPath =
        Joiner.on(':')
            .join(
                Build.CLUSTER_JAR,
                Build.WEFT_JAR,
                ClassUtil.findContainingJar(DefaultParser.class));
    return MiniCluster.awaitReady(
        dir,
        new Child(
            dir,
            Map.of(),
            platform.command(
                dir,
                classPath,
                "io.weft.local.Launcher",
                "cluster",
                "--dir",
                dir,
                "--nodes",
                1,
                "-D" + YarnConfiguration.RM_SCHEDULER + "=" + SCHEDULERS + scheduler,
                "-D"
                    + YarnConfiguration.YARN_APPLICATION_CLASSPATH
                    + "="
                    + dir.resolve("conf")
                    + ","
                    + platform.jars(),
                "-Dyarn.nodemanager.vmem-check-enabled=true",
                "-Dyarn.nodemanager.admin-env=JDK_JAVA_OPTIONS=-XX:TieredStopAtLevel=1")));
  }
}
