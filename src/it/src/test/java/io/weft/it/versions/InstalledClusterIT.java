package io.weft.it.versions;

import static io.weft.it.rig.Waiting.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Daemons;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Platform;
import io.weft.it.rig.Result;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.util.functional.RemoteIterators;
import org.junit.Before;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;

/**
 * {@code bin/weft} on a machine with Hadoop 3.3.6, whose script is a stand-in, for a cluster with
 * codecs of its own and a user whose name a shell would change.
 */
public class InstalledClusterIT {
  private static final Platform PLATFORM = Platform.of("3.3.6", 17);
  private static final String USER = "svc$";
  private static final String PROXY = "hadoop.proxyuser." + System.getProperty("user.name");
  private static final String OWN_CLASSES = Build.HOME + "/src/it/target/test-classes";

  @ClassRule
  public static final Daemons DAEMONS =
      new Daemons(PLATFORM, 1, Map.of(PROXY + ".hosts", "*", PROXY + ".users", "*"));

  @Rule public final Workspace workspace = new Workspace(DAEMONS::cluster);

  private final Map<String, String> environment = new HashMap<>();
  private FileSystem hdfs;

  @Before
  public void install() throws IOException {
    hdfs = workspace.cluster().hdfs();
    hdfs.setPermission(new Path("/user"), new FsPermission((short) 0777));
    hdfs.setOwner(workspace.path("train").getParent(), USER, null);
    java.nio.file.Path hadoop = workspace.newFolder("bin").toPath().resolve("hadoop");
    Files.writeString(
        hadoop,
        "#!/bin/sh\n[ $1 != classpath ] || echo '%s:%s:%s'\n"
            .formatted(workspace.cluster().confFolder(), PLATFORM.jars(), OWN_CLASSES));
    assertThat(hadoop.toFile().setExecutable(true)).isTrue();
    environment.put("HADOOP_HOME", workspace.getRoot().toString());
    environment.put("HADOOP_CONF_DIR", workspace.cluster().confFolder().toString());
    environment.put("HADOOP_PROXY_USER", USER);
  }

  @Test
  public void theClustersCodecIsUsedAnAbsentOneIsNotMissedAndTheFilesAreTheSubmitters()
      throws IOException {
    try (InputStream in = hdfs.open(workspace.path("train/part-0"));
        OutputStream out = new GZIPOutputStream(hdfs.create(workspace.path("train/part-0.own")))) {
      in.transferTo(out);
    }
    hdfs.delete(workspace.path("train/part-0"), false);
    String classPath = "yarn.application.classpath";

    Result result =
        weft(
            workspace
                .logistic()
                .with("--workers 1")
                .withSwitch(
                    "-Dio.compression.codecs=com.hadoop.compression.lzo.LzoCodec,"
                        + OwnCodec.class.getName())
                .withSwitch(
                    "-D%s=%s,%s"
                        .formatted(
                            classPath, workspace.cluster().conf().get(classPath), OWN_CLASSES)));

    workspace.assertTrained(result.expect(0).summary());
    for (String folder : new String[] {"out", "out.checkpoints"}) {
      assertThat(RemoteIterators.toList(hdfs.listFiles(workspace.path(folder), true)))
          .extracting(LocatedFileStatus::getOwner)
          .containsOnly(USER);
    }
  }

  @Test
  public void theNodeManagerGetsTheRuntimesVariablesAndAProgramItsUser() throws IOException {
    Submission submission =
        workspace
            .script(
                "{ env; cat launch_container.sh; tr '\\0' '\\n"
                    + "' </proc/$PPID/environ | sed s/^/agent:/; } >$WEFT_OUTPUT_DIR/seen")
            .with("--workers 1")
            .withSwitch("-Dweft.env.YARN_CONTAINER_RUNTIME_DOCKER_IMAGE=ml/java:17")
            .withSwitch("-Dmapreduce.admin.user.env=LD_LIBRARY_PATH=/cluster/native");

    String id = weft(submission).expect(0).summary().application();

    assertThat(
            new String(
                    new Job(workspace.cluster(), id, submission.output()).read("model/seen"), UTF_8)
                .lines())
        .contains(
            "HADOOP_USER_NAME=" + USER,
            "export YARN_CONTAINER_RUNTIME_DOCKER_IMAGE=\"ml/java:17\"",
            "agent:MALLOC_ARENA_MAX=1")
        .anyMatch(line -> line.startsWith("LD_LIBRARY_PATH=/cluster/native"))
        .noneMatch(line -> line.startsWith("HADOOP_PROXY_USER"));
  }

  @Test
  public void aJobWaitsForTheNodeThatItsWorkersNeed() {
    Submission large = workspace.logistic().with("--workers 2 --worker-memory 2g");
    assertThat(workspace.cluster().weft(large.words()).expect(2).err())
        .contains("--wait-for-nodes");
    assertThat(
            workspace
                .cluster()
                .weft(large.with("--worker-memory 5g").withSwitch("--wait-for-nodes").words())
                .expect(2)
                .err())
        .contains("largest container");

    Job job = workspace.start(large.withSwitch("--wait-for-nodes"));
    await("the master's requests")
        .until(() -> job.report().getApplicationResourceUsageReport().getNumUsedContainers() > 1);
    DAEMONS.startNode();

    workspace.assertTrained(job.finish().expect(0).summary());
  }

  private Result weft(Submission submission) {
    try (Child child =
        new Child(
            workspace.getRoot().toPath(),
            environment,
            Stream.concat(Stream.of(Build.SCRIPT), submission.words().stream()).toList())) {
      return child.result();
    }
  }

  /** A codec that only this cluster has. */
  public static final class OwnCodec extends GzipCodec {
    @Override
    public String getDefaultExtension() {
      return ".own";
    }
  }
}
