package io.weft.it.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.LabelledNode;
import io.weft.it.fixture.SharedCluster;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Platform;
import io.weft.it.rig.Status;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.ExternalResource;

/**
 * One more NodeManager joins the cluster, with YARN's real GPU plugin and nothing to enforce it.
 */
public class PluginIT {
  private static final Path FOLDER = Build.clusterFolder("plugin-node");
  private static final int NODE = 5;
  private static final int CORES = 13;
  private static final String PLUGIN = "yarn.nodemanager.resource-plugins";
  private static final String EXECUTOR = "yarn.nodemanager.linux-container-executor.";

  @Rule(order = 0)
  public final StandIn standIn = new StandIn();

  @Rule(order = 1)
  public final ExternalResource nodeManager =
      new ExternalResource() {
        private Child daemon;

        @Override
        protected void before() throws IOException {
          daemon = startNodeManager();
        }

        @Override
        protected void after() {
          daemon.close();
        }
      };

  @Rule(order = 2)
  public final LabelledNode node =
      new LabelledNode(report -> report.getCapability().getVirtualCores() == CORES);

  @Rule(order = 3)
  public final Workspace workspace = new Workspace();

  @Test
  public void twoJobsKeepToTheNodeManagersAssignmentAcrossKills() throws IOException {
    CompetingJobs rivals = CompetingJobs.start(workspace, standIn, "export STAND_IN_NODE=" + NODE);
    assertAsAssigned(rivals.workers());

    rivals.killAContainerOfEach();
    assertAsAssigned(rivals.workers());
  }

  private void assertAsAssigned(List<Status.Task> workers) throws IOException {
    for (Status.Task worker : workers) {
      List<String> others = new ArrayList<>(List.of("0", "1", "2", "3"));
      others.remove(Integer.toString(3 - StandIn.deviceOf(worker.gpus().get(0))));
      assertThat(Files.readString(FOLDER.resolve(worker.container())).strip().split(",", -1))
          .as("the minor numbers denied to " + worker)
          .containsExactlyInAnyOrderElementsOf(others);
    }
  }

  private Child startNodeManager() throws IOException {

    FileUtil.fullyDelete(FOLDER.toFile(), true);
    Configuration site = new Configuration(false);
    site.addResource(SharedCluster.get().confFolder().resolve("yarn-site.xml").toUri().toURL());
    site.set("hadoop.tmp.dir", FOLDER.toString());
    site.set(YarnConfiguration.NM_LOG_DIRS, FOLDER + "/logs");
    site.setInt(YarnConfiguration.NM_VCORES, CORES);
    for (String service : List.of("", "localizer.", "webapp.")) {
      site.set("yarn.nodemanager." + service + "address", "localhost:0");
    }
    site.set(PLUGIN, "yarn.io/gpu");
    site.set(PLUGIN + ".gpu.path-to-discovery-executables", StandIn.SOURCE + "/nvidia-smi");
    site.set(
        YarnConfiguration.NM_CONTAINER_EXECUTOR,
        "org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor");
    site.set(
        YarnConfiguration.NM_CONTAINER_LOCALIZER_JAVA_OPTS_KEY,
        "-Xmx128m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    Path executor = Files.createDirectories(FOLDER).resolve("container-executor");
    site.set(
        EXECUTOR + "path",
        Files.createSymbolicLink(executor, StandIn.SOURCE.resolve("container-executor"))
            .toString());
    site.set(EXECUTOR + "cgroups.mount-path", FOLDER + "/cgroups");
    site.setBoolean(EXECUTOR + "nonsecure-mode.limit-users", false);
    for (String controller : List.of("devices", "cpu")) {
      Files.createDirectories(FOLDER.resolve("cgroups/" + controller + "/hadoop-yarn"));
    }
    Path conf = Files.createDirectories(FOLDER.resolve("conf"));
    try (OutputStream out = Files.newOutputStream(conf.resolve("yarn-site.xml"))) {
      site.writeXml(out);
    }
    Map<String, String> environment = new HashMap<>(standIn.environment());
    environment.put("STAND_IN_NODE", Integer.toString(NODE));
    return new Child(
        FOLDER,
        environment,
        Platform.BUILT.command(
            FOLDER,
            conf + ":" + SharedCluster.get().confFolder(),
            "org.apache.hadoop.yarn.server.nodemanager.NodeManager"));
  }
}
