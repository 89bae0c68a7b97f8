package io.weft.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.service.CompositeService;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.AsyncDispatcher;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.MiniYARNCluster;
import org.apache.hadoop.yarn.server.nodemanager.ContainerExecutor;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;

/** A ResourceManager and its NodeManagers, which run until the JVM exits. Safe for any thread. */
record LocalYarn(MiniYARNCluster cluster, int nodes) {
  private static final Duration REGISTRATION = Duration.ofMinutes(1);

  /** Returns once every node has registered. */
  static LocalYarn start(Configuration conf, int nodes, ClusterFolder folder)
      throws IOException, InterruptedException, YarnException {
    conf.setBoolean(YarnConfiguration.YARN_MINICLUSTER_FIXED_PORTS, true);
    conf.setBoolean(YarnConfiguration.YARN_MINICLUSTER_USE_RPC, true);
    // Without this a mini cluster enforces no memory limit.
    conf.setBoolean(YarnConfiguration.YARN_MINICLUSTER_CONTROL_RESOURCE_MONITORING, true);
    conf.set(YarnConfiguration.YARN_MINICLUSTER_NM_PMEM_MB, conf.get(YarnConfiguration.NM_PMEM_MB));
    if (conf.get(YarnConfiguration.NM_CONTAINER_EXECUTOR).endsWith(".DefaultContainerExecutor")) {
      conf.setClass(
          YarnConfiguration.NM_CONTAINER_EXECUTOR, LocalExecutor.class, ContainerExecutor.class);
    }
    // The only way to say where a MiniYARNCluster keeps its files.
    System.setProperty("test.build.data", folder.own(".").normalize().toString());

    // A JVM can run only one of YARN's web applications, and a NodeManager's would displace the
    // ResourceManager's.
    boolean nodePages = false;
    MiniYARNCluster cluster = new MiniYARNCluster("yarn", nodes, 1, 1, nodePages);
    cluster.init(conf);
    cluster.start();
    if (!cluster.waitForNodeManagersToConnect(REGISTRATION.toMillis())) {
      throw new YarnException("not every NodeManager registered");
    }
    LocalYarn yarn = new LocalYarn(cluster, nodes);
    yarn.linkLogs(folder.containerLogs());
    return yarn;
  }

  /**
   * Makes the nodes start no more containers. A full stop would take each node ten seconds, spent
   * waiting for the time at which it is to delete old logs.
   */
  void stopLaunching() {
    for (int i = 0; i < nodes; i++) {
      NodeManager node = cluster.getNodeManager(i);
      CompositeService containers = (CompositeService) node.getNMContext().getContainerManager();
      containers.getServices().stream()
          .filter(AsyncDispatcher.class::isInstance)
          .forEach(Service::stop);
    }
  }

  private void linkLogs(Path folder) throws IOException {
    Files.createDirectories(folder);
    for (int i = 0; i < nodes; i++) {
      Path logs = Path.of(cluster.getNodeManager(i).getConfig().get(YarnConfiguration.NM_LOG_DIRS));
      Files.createSymbolicLink(folder.resolve("node-" + i), folder.relativize(logs));
    }
  }
}
