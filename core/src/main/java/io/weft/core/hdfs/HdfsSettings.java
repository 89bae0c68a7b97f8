package io.weft.core.hdfs;

import org.apache.hadoop.conf.Configuration;

/** What Weft changes in the settings of HDFS's client, in its own processes alone. */
public final class HdfsSettings {
  private static final String IMPLEMENTATION = "fs.hdfs.impl";
  private static final String STOCK = "org.apache.hadoop.hdfs.DistributedFileSystem";

  /** The class is named as text, so that HDFS's classes are loaded only when they are needed. */
  private static final String PROBING = "io.weft.core.hdfs.ProbingFileSystem";

  private static final String PROXY_PROVIDER = "dfs.client.failover.proxy.provider.";
  private static final String MSYNC_PERIOD = "dfs.client.failover.observer.auto-msync-period.";

  private static final String CLOSE_RETRY = "dfs.client.block.write.locateFollowingBlock.";

  private HdfsSettings() {}

  /** Makes all of this class's changes. */
  public static void adapt(Configuration conf) {
    closeSoon(conf);
    avoidVanishedDataNodes(conf);
    readLatestWrites(conf);
  }

  /**
   * The NameNode is often not quite ready when a file is closed, and by default HDFS's client then
   * sleeps 400 ms. Each pause is twice the last, so with seven more tries that begin 64 times
   * sooner it waits about twice as long in all.
   */
  private static void closeSoon(Configuration conf) {
    conf.setInt(
        CLOSE_RETRY + "initial.delay.ms",
        Math.max(1, conf.getInt(CLOSE_RETRY + "initial.delay.ms", 400) / 64));
    conf.setInt(CLOSE_RETRY + "retries", 7 + conf.getInt(CLOSE_RETRY + "retries", 5));
  }

  /**
   * Uses {@link ProbingFileSystem}, unless the cluster has a class of its own for HDFS, or the
   * configuration is from a class loader that cannot see Weft.
   */
  public static void avoidVanishedDataNodes(Configuration conf) {
    if (conf.getTrimmed(IMPLEMENTATION, STOCK).equals(STOCK)
        && conf.getResource(PROBING.replace('.', '/') + ".class") != null) {
      conf.set(IMPLEMENTATION, PROBING);
    }
  }

  /**
   * Makes an observer NameNode catch up before it answers. A job's processes tell each other of
   * files that they have just written, and a stale answer would mean that those are missing.
   */
  public static void readLatestWrites(Configuration conf) {
    for (String nameService : conf.getPropsWithPrefix(PROXY_PROVIDER).keySet()) {
      conf.set(MSYNC_PERIOD + nameService, "0ms");
    }
  }
}
