package io.weft.local;

import com.google.common.base.Throwables;
import io.weft.core.jvm.LaunchOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.client.HdfsClientConfigKeys;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The life of a local cluster. Hadoop's daemons keep static state, so a JVM has one cluster, and
 * exits after it. The main thread starts it; that thread or a shutdown hook stops it, whichever
 * comes first.
 *
 * <p>It starts HDFS, then YARN, and then makes the folder's {@code conf} appear, which is how a
 * script knows that it is ready. Stopping leaves the daemons running until the JVM exits: it only
 * keeps the nodes from starting containers, kills the containers' processes, and removes {@code
 * conf}.
 */
final class LocalCluster implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LocalCluster.class);
  private static final int START_MINUTES = 5;

  /**
   * Shutdown hooks run from the highest priority down. This one is low, so that the client can kill
   * its job and close its files while the cluster still runs.
   */
  private static final int HOOK_PRIORITY = FileSystem.SHUTDOWN_HOOK_PRIORITY - 5;

  private final ClusterFolder folder;
  private final SiteSettings site;
  private final Watchdog watchdog;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private @Nullable LocalYarn running;

  private LocalCluster(ClusterFolder folder, SiteSettings site, Watchdog watchdog) {
    this.folder = folder;
    this.site = site;
    this.watchdog = watchdog;
  }

  /** Returns once the cluster is ready and the folder's conf exists. */
  static LocalCluster start(ClusterFolder folder, ClusterShape shape, Map<String, String> overrides)
      throws IOException, InterruptedException {
    Watchdog watchdog = new Watchdog(folder.disposable());
    DaemonLog.sendTo(folder.log());
    NioLocalFs.install();
    Path jars = folder.own("jars");
    ContainerJars.linkInto(jars);

    List<Path> classPath = List.of(jars.resolve("*"), folder.conf());
    Map<String, String> settings = new HashMap<>(overrides);
    // The nodes are one machine, and their own folders end with the cluster. So they keep their
    // archives of shared classes with the user's. The link's name is safe in YARN's launch script.
    Map.Entry<String, Path> archives = LaunchOptions.folderOfUser();
    settings.putIfAbsent(
        YarnConfiguration.NM_ADMIN_USER_ENV + "." + archives.getKey(),
        Files.createSymbolicLink(folder.own("classes"), archives.getValue()).toString());
    SiteSettings site = new SiteSettings(shape, classPath, settings);
    LocalCluster cluster = new LocalCluster(folder, site, watchdog);
    ShutdownHookManager.get().addShutdownHook(cluster::stop, HOOK_PRIORITY);
    cluster.open(cluster.startDaemons(shape.nodes()));
    return cluster;
  }

  /** A new configuration, for a client in this JVM. */
  Configuration configuration() {
    Configuration conf = site.toConfiguration();
    NioLocalFs.leaveOut(conf);
    return conf;
  }

  String webPage() {
    return "http://" + configuration().get(YarnConfiguration.RM_WEBAPP_ADDRESS) + "/";
  }

  void awaitStop() throws InterruptedException {
    stopped.await();
  }

  @Override
  public void close() {
    // After a signal the client's shutdown hook may still need the cluster, so stopping is left to
    // the cluster's own hook, which runs later.
    if (!ShutdownHookManager.get().isShutdownInProgress()) {
      stop();
    }
  }

  private LocalYarn startDaemons(int nodes) throws IOException, InterruptedException {
    // Jetty unpacks the daemons' web pages into java.io.tmpdir, so that must be the cluster's
    // folder.
    System.setProperty("java.io.tmpdir", Files.createDirectories(folder.own("tmp")).toString());
    try {
      // In this order, because a ResourceManager writes its node attributes to HDFS as it starts.
      withDeadline("hdfs", this::startHdfs);
      return withDeadline("yarn", () -> LocalYarn.start(daemonConfiguration(), nodes, folder));
    } catch (ExecutionException | TimeoutException e) {
      if (ShutdownHookManager.get().isShutdownInProgress()) {
        throw new ClusterException("The local cluster was stopped as it started.", e);
      }
      LOG.error("The cluster did not start", e);
      throw new ClusterException(
          "The local cluster did not start: %s. See %s."
              .formatted(Throwables.getRootCause(e), folder.lastingLog()),
          e);
    }
  }

  /**
   * Starts a NameNode and one DataNode, empty but for the user's home. They run until the JVM
   * exits: their data does not outlive them, and a DataNode cannot be stopped from a shutdown hook.
   */
  private MiniDFSCluster startHdfs() throws IOException {
    Configuration conf = daemonConfiguration();
    MiniDFSCluster hdfs =
        new MiniDFSCluster.Builder(conf, folder.own("hdfs").toFile())
            .nameNodePort(Math.max(0, FileSystem.getDefaultUri(conf).getPort()))
            .nameNodeHttpPort(
                conf.getSocketAddr(
                        HdfsClientConfigKeys.DFS_NAMENODE_HTTP_ADDRESS_KEY, "localhost", 0)
                    .getPort())
            .storagesPerDatanode(1)
            .build();
    try (FileSystem files = FileSystem.newInstance(hdfs.getURI(), conf)) {
      files.mkdirs(files.getHomeDirectory());
    }
    return hdfs;
  }

  private Configuration daemonConfiguration() {
    Configuration conf = site.toConfiguration();
    conf.set("hadoop.tmp.dir", folder.own("tmp").toString());
    // The default is in /tmp, where one cluster's labels would reach the next.
    conf.set(
        YarnConfiguration.FS_NODE_LABELS_STORE_ROOT_DIR, folder.own("labels").toUri().toString());
    return conf;
  }

  private static <T> T withDeadline(String name, Callable<T> work)
      throws ExecutionException, InterruptedException, TimeoutException {
    FutureTask<T> task = new FutureTask<>(work);
    new Thread(task, "weft-start-" + name).start();
    return task.get(START_MINUTES, TimeUnit.MINUTES);
  }

  private synchronized void open(LocalYarn started) throws IOException, InterruptedException {
    if (stopped.getCount() == 0) {
      throw new InterruptedException("stopped while starting");
    }
    running = started;
    Path draft = folder.own("conf");
    site.writeTo(draft);
    folder.publishConf(draft);
    LOG.info("The cluster is ready, and its configuration is in {}", folder.conf());
  }

  private synchronized void stop() {
    LocalYarn yarn = running;
    running = null;
    try {
      // If the daemons are still starting they go on writing files, so cleaning up is left to the
      // watchdog, after the JVM exits.
      if (yarn != null) {
        LOG.info("Stopping the cluster, and killing the processes of its containers");
        yarn.stopLaunching();
        watchdog.killAll();
        folder.close();
      }
    } catch (IOException e) {
      System.err.printf("Could not remove %s: %s. Remove it yourself.%n", folder.disposable(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      stopped.countDown();
    }
  }
}
