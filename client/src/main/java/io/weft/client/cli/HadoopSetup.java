package io.weft.client.cli;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import io.weft.core.hdfs.HdfsSettings;
import java.io.File;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.Logger;
import org.jspecify.annotations.Nullable;

/** Loads Hadoop's configuration, and sets its client library to fail soon and quietly. */
public final class HadoopSetup {
  static final String SITE_FILE = "weft-site.xml";
  static final String MAPREDUCE_FILE = "mapred-site.xml";

  private static final List<String> SITE_FILES =
      List.of("core-site.xml", "hdfs-site.xml", "yarn-site.xml", MAPREDUCE_FILE, SITE_FILE);

  /** With these a server that is down is reported within about a minute, and not fifteen. */
  private static final Map<String, String> FEW_RETRIES =
      Map.of(
          "ipc.client.connect.timeout", "10000",
          "ipc.client.connect.max.retries", "1",
          "ipc.client.connect.max.retries.on.timeouts", "1",
          "ipc.client.rpc-timeout.ms", "60000",
          "dfs.client.failover.max.attempts", "6",
          "yarn.resourcemanager.connect.max-wait.ms", "15000",
          "yarn.resourcemanager.connect.retry-interval.ms", "1000");

  private HadoopSetup() {}

  /**
   * Loads Hadoop's configuration from the class path, and adds the site files in {@code confDir}
   * that the class path does not already give.
   */
  public static Configuration load(@Nullable String confDir) {
    // Now, because loading that class makes every configuration parse its files again.
    HdfsConfiguration.init();
    Configuration conf = new YarnConfiguration();
    if (!Strings.isNullOrEmpty(confDir)) {
      for (String name : SITE_FILES) {
        File file = new File(confDir, name);
        if (file.isFile() && !isSame(conf.getResource(name), file)) {
          conf.addResource(new Path(file.toURI()));
        }
      }
    }
    return conf;
  }

  /**
   * A copy of the configuration that gives up on a server sooner. The retry settings named in
   * {@code kept}, which the user set for this command, keep their values.
   */
  static Configuration withFewRetries(Configuration conf, Set<String> kept) {
    Configuration copy = new YarnConfiguration(conf);
    Maps.filterKeys(FEW_RETRIES, key -> !kept.contains(key)).forEach(copy::set);
    HdfsSettings.adapt(copy);
    return copy;
  }

  /**
   * Turns logging off, unless the user has turned on debug logging. Hadoop logs each retry with its
   * stack trace, and the command itself reports what matters.
   */
  public static void silenceLogging() {
    Logger root = LogManager.getRootLogger();
    if (!root.isDebugEnabled() || !root.getAllAppenders().hasMoreElements()) {
      LogManager.getLoggerRepository().setThreshold(Level.OFF);
    }
  }

  private static boolean isSame(@Nullable URL resource, File file) {
    return resource != null && resource.toString().equals(file.toURI().toString());
  }
}
