package io.weft.local;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.client.HdfsClientConfigKeys;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;

/** A local cluster's settings, where they differ from Hadoop's defaults. Unchanging once made. */
final class SiteSettings {
  private static final String HOST = "localhost";
  private static final String RM = "yarn.resourcemanager.";
  private static final String NM = "yarn.nodemanager.";
  private static final String CAPACITY = "yarn.scheduler.capacity.";

  /**
   * The start of the range of ports for the daemons that must be told theirs in advance. It lies
   * below the range from which the system picks, so no other daemon is handed one of them in the
   * meantime.
   */
  private static final int FIRST_PORT = 10_000;

  private static final int PORTS = 6_000;

  private final Map<String, String> values = new TreeMap<>();

  SiteSettings(ClusterShape shape, List<Path> classPath, Map<String, String> overrides)
      throws IOException {
    setAddresses();
    setNodes(shape);
    setScheduler();
    set("dfs.replication", 1);
    // Otherwise an idle NameNode wakes a hundred times a second to look for blocks to delete.
    set("dfs.namenode.block.deletion.unlock.interval.ms", 500);
    set(
        YarnConfiguration.YARN_APPLICATION_CLASSPATH,
        String.join(",", classPath.stream().map(Path::toString).toList()));
    values.putAll(overrides);
  }

  /** A new configuration of Hadoop's defaults and these settings. */
  Configuration toConfiguration() {
    Configuration conf = new YarnConfiguration();
    values.forEach(conf::set);
    return conf;
  }

  /** Writes a new folder that can serve as HADOOP_CONF_DIR. */
  void writeTo(Path folder) throws IOException {
    Files.createDirectories(folder);
    for (String name : List.of("core-site.xml", "hdfs-site.xml", "yarn-site.xml")) {
      Configuration file = new Configuration(false);
      values.keySet().stream()
          .filter(key -> fileOf(key).equals(name))
          .forEach(key -> file.set(key, values.get(key)));
      try (OutputStream out = Files.newOutputStream(folder.resolve(name))) {
        file.writeXml(out);
      }
    }
    try (InputStream logging = SiteSettings.class.getResourceAsStream("log4j.properties")) {
      Files.copy(Objects.requireNonNull(logging), folder.resolve("log4j.properties"));
    }
  }

  private static String fileOf(String key) {
    if (key.startsWith("yarn.")) {
      return "yarn-site.xml";
    }
    return key.startsWith("dfs.") ? "hdfs-site.xml" : "core-site.xml";
  }

  private void setAddresses() throws IOException {
    int port = freePortAfter(FIRST_PORT + new Random().nextInt(PORTS));
    set("fs.defaultFS", "hdfs://" + HOST + ":" + port);
    for (String daemon : List.of(RM, NM)) {
      set(daemon + "hostname", HOST);
      set(daemon + "bind-host", "127.0.0.1");
    }
    for (String service : List.of("", "scheduler.", "resource-tracker.", "admin.", "webapp.")) {
      port = freePortAfter(port);
      set(RM + service + "address", HOST + ":" + port);
    }
    set(HdfsClientConfigKeys.DFS_NAMENODE_HTTP_ADDRESS_KEY, HOST + ":" + freePortAfter(port));
  }

  private static int freePortAfter(int previous) throws IOException {
    for (int tried = 1; tried <= PORTS; tried++) {
      int port = FIRST_PORT + (previous - FIRST_PORT + tried) % PORTS;
      try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        // The next port is tried.
      }
    }
    throw new BindException("no loopback port is free from " + FIRST_PORT + " upward");
  }

  private void setNodes(ClusterShape shape) {
    set(YarnConfiguration.NM_PMEM_MB, shape.megabytes());
    set(YarnConfiguration.NM_VCORES, shape.cores());
    // These refer to the node's size by ${variable}, so that overriding that size also raises the
    // largest container.
    set("yarn.scheduler.maximum-allocation-mb", "${" + YarnConfiguration.NM_PMEM_MB + "}");
    set("yarn.scheduler.maximum-allocation-vcores", "${" + YarnConfiguration.NM_VCORES + "}");
    set("yarn.scheduler.minimum-allocation-mb", ClusterShape.MEGABYTES_STEP);
    if (shape.gpus() > 0) {
      set("yarn.resource-types", "yarn.io/gpu");
      set(NM + "resource-type.yarn.io/gpu", shape.gpus());
    }
    set(NM + "disk-health-checker.max-disk-utilization-per-disk-percentage", 100);
    // Otherwise the nodes leave memory limits to cgroups, which they do not use.
    set(YarnConfiguration.NM_MEMORY_RESOURCE_ENFORCED, false);
    // No limit on virtual memory: PyTorch and the like reserve gigabytes that they never touch.
    set(YarnConfiguration.NM_VMEM_CHECK_ENABLED, false);
    set(NM + "log.retain-seconds", Integer.MAX_VALUE);
    // Otherwise each container's start lists its whole folder, shipped environments included.
    set(YarnConfiguration.NM_LOG_CONTAINER_DEBUG_INFO, false);
    // The nodes share one host name, so a job can avoid one node only if its name includes its
    // port.
    set(YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME, true);
    set(RM + "nodemanagers.heartbeat-interval-ms", 100);
    set("yarn.client.application-client-protocol.poll-interval-ms", 20);
  }

  private void setScheduler() {
    set(RM + "am.max-attempts", 10);
    // Otherwise a request that fits no node is accepted during the first ten seconds.
    set(RM + "work-preserving-recovery.scheduling-wait-ms", 0);
    // The nodes share one host name, so to avoid one of them would be to avoid them all.
    set(YarnConfiguration.AM_SCHEDULING_NODE_BLACKLISTING_ENABLED, false);
    set("yarn.cluster.max-application-priority", 10);
    set(CAPACITY + "resource-calculator", DominantResourceCalculator.class.getName());
    set(CAPACITY + "maximum-am-resource-percent", 1);
    set(CAPACITY + "node-locality-delay", 0);
    set(CAPACITY + "root.queues", "default,batch");
    for (String queue : List.of("root.default.", "root.batch.")) {
      set(CAPACITY + queue + "capacity", 50);
      // Lets one user have the whole cluster. A factor of 2 would not: half of an odd number of
      // GPUs is rounded down.
      set(CAPACITY + queue + "user-limit-factor", 100);
    }
  }

  private void set(String key, Object value) {
    values.put(key, value.toString());
  }
}
