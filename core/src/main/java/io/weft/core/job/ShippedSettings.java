package io.weft.core.job;

import io.weft.core.hdfs.HdfsSettings;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Writes the client's Hadoop configuration for the job's containers, and reads it there. */
public final class ShippedSettings {
  private static final String CLOSE_RETRY = "dfs.client.block.write.locateFollowingBlock.";

  private ShippedSettings() {}

  /** Weft's own keys are left out, since the job's spec has them. */
  public static void write(Configuration conf, OutputStream out) throws IOException {
    Configuration shipped = new Configuration(false);
    for (Map.Entry<String, String> entry : conf) {
      if (!entry.getKey().startsWith(Settings.PREFIX)) {
        shipped.set(entry.getKey(), entry.getValue());
      }
    }
    shipped.writeXml(out);
  }

  public static Configuration ofThisContainer() {
    Configuration conf = new Configuration();
    conf.addResource(new Path(JobFiles.localized(JobFiles.HADOOP_SETTINGS)));
    // The NameNode is often not quite ready when a file is closed, and by default HDFS's client
    // then sleeps 400 ms. Retry sooner, and more often.
    conf.setInt(CLOSE_RETRY + "initial.delay.ms", 25);
    conf.setInt(CLOSE_RETRY + "retries", 5 + conf.getInt(CLOSE_RETRY + "retries", 5));
    HdfsSettings.avoidVanishedDataNodes(conf);
    HdfsSettings.readLatestWrites(conf);
    return conf;
  }
}
