package io.weft.it;

import com.google.common.base.Suppliers;
import io.weft.it.rig.Build;
import io.weft.it.rig.Cluster;
import io.weft.it.rig.MiniCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** The mini cluster that tests share. It starts at first use, and ends with the JVM. */
public final class SharedCluster {
  /**
   * Three nodes of this size, with YARN's memory checks. Python's frameworks would fail the virtual
   * one.
   */
  public static final int NODE_MEGABYTES = 8192;

  public static final int NODE_GPUS = 4;
  public static final String LABEL = "fast";

  private static final String CAPACITY = "-Dyarn.scheduler.capacity.root.";
  private static final Supplier<MiniCluster> CLUSTER = Suppliers.memoize(SharedCluster::start);

  private SharedCluster() {}

  public static Cluster get() {
    return CLUSTER.get().cluster();
  }

  private static MiniCluster start() {
    try {

      Path folder = Files.createDirectories(Build.clusterFolder("cluster"));
      if (Files.exists(folder.resolve("conf"))) {
        throw new IllegalStateException("A cluster is already running in " + folder);
      }
      MiniCluster started =
          MiniCluster.start(
              folder,
              List.of(
                  QuickStart.option(),
                  "--gpus-per-node",
                  Integer.toString(NODE_GPUS),
                  // So that a file's access time shows whether it was read.
                  "-Ddfs.namenode.accesstime.precision=1",
                  // So that a frozen master is replaced within a test's patience.
                  "-Dyarn.am.liveness-monitor.expiry-interval-ms=30000",
                  "-Dyarn.nodemanager.vmem-check-enabled=" + !Boolean.getBoolean("weft.frameworks"),
                  "-Dyarn.node-labels.enabled=true",
                  CAPACITY + "batch.user-limit-factor=1",
                  CAPACITY + "accessible-node-labels." + LABEL + ".capacity=100",
                  CAPACITY + "default.accessible-node-labels." + LABEL + ".capacity=100"));
      QuickStart.maybeMakeOn(started.cluster());
      return started;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
