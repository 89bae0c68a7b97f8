package io.weft.core.hdfs;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** Finds the file system from which input is read. Safe for any thread. */
public final class InputFileSystems {
  private InputFileSystems() {}

  /**
   * As {@link Path#getFileSystem}. Hadoop's cache of file systems first logs the user in, which is
   * a seventh of a worker's start. A local or mounted file needs no login, so it gets an instance
   * of its own, which holds nothing that must be closed.
   */
  public static FileSystem of(Path path, Configuration conf) throws IOException {
    if (!"file".equals(path.toUri().getScheme()) || conf.get("fs.file.impl") != null) {
      return path.getFileSystem(conf);
    }
    FileSystem local = new LocalFileSystem();
    local.setConf(conf);
    local.initialize(path.toUri(), conf);
    return local;
  }
}
