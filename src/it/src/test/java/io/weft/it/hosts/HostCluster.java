package io.weft.it.hosts;

import static io.weft.it.rig.Waiting.await;

import com.google.common.base.Suppliers;
import com.google.common.collect.MoreCollectors;
import io.weft.it.rig.Build;
import io.weft.it.rig.Cluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * Stock Hadoop daemons on several hosts, without Kerberos: a head, a gateway, and five nodes with a
 * DataNode and a NodeManager each. The tests share it. It starts at first use and ends with the
 * JVM, which is a client of it under the submitter's name.
 */
final class HostCluster {
  private static final Supplier<HostCluster> SHARED = Suppliers.memoize(HostCluster::start);

  private final Installation installation;
  private final Network network;
  private final Host gateway;
  private final List<Host> nodes = new ArrayList<>();
  private final Cluster cluster;
  private final DistributedFileSystem superuser;

  private HostCluster(Path folder) throws IOException, InterruptedException {
    FileUtil.fullyDelete(folder.toFile());
    Commands commands = new Commands(Files.createDirectories(folder.resolve("commands")));
    network = new Network(commands);
    installation = Installation.make(commands, folder.resolve("opt"));

    Host head = new Host(commands, folder, Endpoint.HEAD);
    head.boot();
    head.startDaemon(Account.YARN, "yarn", "resourcemanager");
    head.start(Account.HDFS, List.of("hdfs", "namenode", "-format")).result().expect(0);
    head.startDaemon(Account.HDFS, "hdfs", "namenode");
    // A NodeManager that finds no ResourceManager waits 30 s before it tries again.
    awaitPort(head, 8031);
    gateway = new Host(commands, folder, Endpoint.GATEWAY);
    gateway.setOwnName(Host.OwnName.DEBIAN);
    gateway.boot();
    for (Endpoint endpoint : Endpoint.NODES) {
      nodes.add(new Host(commands, folder, endpoint));
    }
    resetNodes();

    awaitPort(head, 8020);
    UserGroupInformation.setLoginUser(
        UserGroupInformation.createRemoteUser(Account.SUBMITTER.login()));
    cluster = new Cluster(installation.confFolder());
    superuser =
        (DistributedFileSystem)
            FileSystem.newInstance(cluster.hdfs().getUri(), cluster.conf(), Account.HDFS.login());
    superuser.mkdirs(cluster.hdfs().getHomeDirectory());
    superuser.setOwner(
        cluster.hdfs().getHomeDirectory(), Account.SUBMITTER.login(), Account.SUBMITTER.login());
    cluster.loadClassesFromTheJar();
    awaitNodes();
  }

  static HostCluster get() {
    return SHARED.get();
  }

  Cluster cluster() {
    return cluster;
  }

  Installation installation() {
    return installation;
  }

  Network network() {
    return network;
  }

  Host gateway() {
    return gateway;
  }

  List<Host> nodes() {
    return nodes;
  }

  /** By the name that a job's status gives. */
  Host node(String name) {
    return nodes.stream()
        .filter(node -> node.name().equals(name))
        .collect(MoreCollectors.onlyElement());
  }

  /** Undoes what a test has done to the network and the nodes. */
  void restore() throws IOException {
    network.heal();
    resetNodes();
    awaitNodes();
  }

  private static HostCluster start() {
    try {
      return new HostCluster(Build.clusterFolder("hosts"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /** Gives each node Debian's hosts file, and starts those that are off. */
  private void resetNodes() throws IOException {
    for (Host node : nodes) {
      node.setOwnName(Host.OwnName.DEBIAN);
      if (!node.isOn()) {
        node.boot();
        node.startDaemon(Account.HDFS, "hdfs", "datanode");
        node.startDaemon(Account.YARN, "yarn", "nodemanager");
      }
    }
  }

  /** Waits until the daemons of each node's present boot have reported. */
  private void awaitNodes() {
    await("the DataNodes and the NodeManagers")
        .failFast(() -> nodes.forEach(Host::requireDaemons))
        .until(() -> allSinceBoot(dataNodeReportTimes()) && allSinceBoot(nodeManagerReportTimes()));
  }

  private Map<String, Long> dataNodeReportTimes() throws IOException {
    return Arrays.stream(superuser.getDataNodeStats())
        .collect(Collectors.toMap(DatanodeInfo::getHostName, DatanodeInfo::getLastUpdate));
  }

  private Map<String, Long> nodeManagerReportTimes() throws IOException, YarnException {
    return cluster.yarn().getNodeReports(NodeState.RUNNING).stream()
        .collect(
            Collectors.toMap(
                report -> report.getNodeId().getHost(), NodeReport::getLastHealthReportTime));
  }

  private boolean allSinceBoot(Map<String, Long> reportTimes) {
    return nodes.stream()
        .allMatch(
            node -> reportTimes.getOrDefault(node.name(), 0L) > node.bootedAt().toEpochMilli());
  }

  private static void awaitPort(Host host, int port) {
    await("port %s of %s".formatted(port, host.name()))
        .failFast(host::requireDaemons)
        .ignoreExceptionsInstanceOf(IOException.class)
        .untilAsserted(() -> new Socket(host.name(), port).close());
  }
}
