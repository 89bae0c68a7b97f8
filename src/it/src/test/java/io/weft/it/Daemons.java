package io.weft.it;

import static io.weft.it.rig.Waiting.await;

import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Cluster;
import io.weft.it.rig.Platform;
import io.weft.it.rig.Processes;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.junit.rules.ExternalResource;

/**
 * A NameNode, a DataNode, a ResourceManager and NodeManagers, each a process on loopback. It has
 * two queues of half the cluster each, which may borrow from each other until they are preempted.
 */
public final class Daemons extends ExternalResource {
  private static final int NODE_MEGABYTES = 4096;

  private static final String SERVER = "org.apache.hadoop.yarn.server.";
  private static final String NAME_NODE = "org.apache.hadoop.hdfs.server.namenode.NameNode";

  private final Platform platform;
  private final int nodes;
  private final Map<String, String> settings;
  private final Path folder = Build.clusterFolder("daemons");
  private final Path conf = folder.resolve("conf");
  private final Map<String, Child> daemons = new HashMap<>();
  private Cluster cluster;
  private int nodesStarted;

  public Daemons(Platform platform, int nodes) {
    this(platform, nodes, Map.of());
  }

  public Daemons(Platform platform, int nodes, Map<String, String> settings) {
    this.settings = settings;
    this.platform = platform;
    this.nodes = nodes;
  }

  public Cluster cluster() {
    return cluster;
  }

  @Override
  protected void before() throws Exception {
    FileUtil.fullyDelete(folder.toFile(), true);
    writeSettings();
    start("format", NAME_NODE, "-format", "-nonInteractive").result().expect(0);
    start("namenode", NAME_NODE);
    start("datanode", "org.apache.hadoop.hdfs.server.datanode.DataNode");
    startResourceManager();
    cluster = new Cluster(conf);
    for (int node = 0; node < nodes; node++) {
      startNode();
    }
    await("HDFS")
        .ignoreExceptions()
        .until(() -> ((DistributedFileSystem) cluster.hdfs()).getDataNodeStats().length == 1);
    awaitNodes(nodes);
  }

  @Override
  protected void after() {
    // Containers too, since a NodeManager that was killed cannot end its own.
    Processes.marked(folder + "/node-").forEach(ProcessHandle::destroyForcibly);
    daemons.values().forEach(daemon -> daemon.handle().destroyForcibly());
    daemons.values().forEach(Child::close);
    try {
      cluster.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void startResourceManager() {
    start("resourcemanager", SERVER + "resourcemanager.ResourceManager");
  }

  public void killResourceManager() {
    kill("resourcemanager");
  }

  /** Adds a NodeManager, under a new name. */
  public void startNode() {
    start("node-" + nodesStarted++, SERVER + "nodemanager.NodeManager");
  }

  public void awaitNodes(int count) {
    YarnClient yarn = cluster.yarn();
    await(count + " nodes")
        .ignoreExceptions()
        .until(() -> yarn.getNodeReports(NodeState.RUNNING).size() == count);
  }

  /** The name of the node on which a container's process runs. */
  public String nodeOf(long pid) {
    String dirs =
        Processes.environment(pid).stream()
            .filter(entry -> entry.startsWith("LOCAL_DIRS="))
            .findAny()
            .orElseThrow();
    return folder.relativize(Path.of(dirs.substring("LOCAL_DIRS=".length()))).getName(0).toString();
  }

  /** Kills only the daemon. */
  public void kill(String name) {
    Child daemon = daemons.remove(name);
    daemon.handle().destroyForcibly();
    daemon.close();
  }

  /** As a loss of power: the NodeManager first, so that it reports none of the other deaths. */
  public void killWholeNode(String name) {
    kill(name);
    Processes.marked(folder.resolve(name) + "/").forEach(ProcessHandle::destroyForcibly);
  }

  private Child start(String name, String... mainAndArguments) {
    List<Object> words = platform.command(folder, conf.toString(), "-Ddaemon.name=" + name);
    words.addAll(List.of(mainAndArguments));
    Child daemon = new Child(folder, Map.of("JAVA_HOME", platform.javaHome().toString()), words);
    daemons.put(name, daemon);
    return daemon;
  }

  private void writeSettings() throws IOException {
    Configuration site = new Configuration(false);
    site.addResource(Daemons.class.getResource("daemons.xml"));
    settings.forEach(site::set);
    site.set("daemon.folder", folder.toString());
    site.set("yarn.application.classpath", conf + "," + platform.jars());
    site.setInt("yarn.nodemanager.resource.memory-mb", NODE_MEGABYTES);
    site.setInt("yarn.scheduler.maximum-allocation-mb", NODE_MEGABYTES);
    // Below the range from which the system hands out ports, which the other daemons take.
    int port = freePortAfter(16_000);
    site.set("fs.defaultFS", "hdfs://localhost:" + port);
    for (String service : List.of("", "scheduler.", "resource-tracker.", "admin.", "webapp.")) {
      port = freePortAfter(port);
      site.set("yarn.resourcemanager." + service + "address", "localhost:" + port);
    }
    Files.createDirectories(conf);
    for (String name :
        List.of("core-site.xml", "hdfs-site.xml", "yarn-site.xml", "capacity-scheduler.xml")) {
      try (OutputStream out = Files.newOutputStream(conf.resolve(name))) {
        site.writeXml(out);
      }
    }
  }

  private static int freePortAfter(int port) {
    try (ServerSocket socket = new ServerSocket(port + 1, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException taken) {
      return freePortAfter(port + 1);
    }
  }
}
