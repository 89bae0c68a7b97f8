package io.weft.core.job;

import io.weft.core.hdfs.HdfsSettings;
import io.weft.core.settings.Settings;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;

/** Takes the client's Hadoop configuration to the job's containers, in the job's spec. */
public final class ShippedSettings {
  private ShippedSettings() {}

  /** Weft's own keys are left out, since the job's spec has them apart. */
  public static Map<String, String> of(Configuration conf) {
    Map<String, String> shipped = new TreeMap<>();
    for (Map.Entry<String, String> entry : conf) {
      if (!entry.getKey().startsWith(Settings.PREFIX)) {
        shipped.put(entry.getKey(), entry.getValue());
      }
    }
    return shipped;
  }

  /**
   * The node's configuration, with the client's values for all that the node does not declare
   * final.
   */
  public static Configuration inContainer(JobSpec job) {
    // Of this class from the start. Otherwise the first use of HDFS would have every file parsed
    // again.
    Configuration conf = new HdfsConfiguration();
    Set<String> fixed;
    // The final keys are known only once the files have been read, and another thread may have them
    // read again.
    synchronized (conf) {
      conf.size();
      fixed = conf.getFinalParameters();
    }
    for (Map.Entry<String, String> entry : job.hadoopSettings().entrySet()) {
      if (!fixed.contains(entry.getKey())) {
        conf.set(entry.getKey(), entry.getValue());
      }
    }
    HdfsSettings.adapt(conf);
    return conf;
  }
}
