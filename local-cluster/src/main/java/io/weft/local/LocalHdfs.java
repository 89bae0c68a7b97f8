package io.weft.local;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/**
 * A NameNode and one DataNode, empty but for the user's home. They run until the JVM exits: their
 * data does not outlive them, and a DataNode cannot be stopped from a shutdown hook. Any thread.
 */
final class LocalHdfs {
  private LocalHdfs() {}

  /** Listens at the port of the configuration's default file system. */
  static MiniDFSCluster start(Configuration conf, Path storage) throws IOException {
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(conf, storage.toFile())
            .nameNodePort(Math.max(0, FileSystem.getDefaultUri(conf).getPort()))
            .storagesPerDatanode(1)
            .build();
    try (FileSystem files = FileSystem.newInstance(cluster.getURI(), conf)) {
      files.mkdirs(files.getHomeDirectory());
    }
    return cluster;
  }
}
