package io.weft.checkpoint;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.util.Progressable;

/** Gives file systems that stop at a chosen call while something else happens, as a freeze does. */
final class FreezingConfiguration extends Configuration {
  private int callsLeft = -1;
  private FencedFolder.Change meanwhile = () -> {};

  FreezingConfiguration(Configuration base) {
    super(base);
    set("fs.file.impl", Local.class.getName());
    set("fs.hdfs.impl", Hdfs.class.getName());
    setBoolean("fs.file.impl.disable.cache", true);
    setBoolean("fs.hdfs.impl.disable.cache", true);
  }

  void freezeAfter(int calls, FencedFolder.Change meanwhile) {
    this.callsLeft = calls;
    this.meanwhile = meanwhile;
  }

  private static void onCall(Configuration conf) {
    if (conf instanceof FreezingConfiguration freezing && freezing.callsLeft-- == 0) {
      try {
        freezing.meanwhile.run();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Stops after each look, which is when what was seen goes stale. */
  static final class Local extends RawLocalFileSystem {
    @Override
    public boolean exists(Path path) throws IOException {
      boolean exists = super.exists(path);
      onCall(getConf());
      return exists;
    }

    @Override
    public FileStatus[] listStatus(Path path) throws IOException {
      FileStatus[] entries = super.listStatus(path);
      onCall(getConf());
      return entries;
    }
  }

  /** Stops before each change. */
  static final class Hdfs extends DistributedFileSystem {
    @Override
    public void rename(Path from, Path to, Rename... options) throws IOException {
      onCall(getConf());
      super.rename(from, to, options);
    }

    @Override
    public boolean mkdirs(Path path, FsPermission permission) throws IOException {
      onCall(getConf());
      return super.mkdirs(path, permission);
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
      onCall(getConf());
      return super.delete(path, recursive);
    }

    @Override
    public FSDataOutputStream createNonRecursive(
        Path path,
        FsPermission permission,
        EnumSet<CreateFlag> flags,
        int bufferSize,
        short replication,
        long blockSize,
        Progressable progress)
        throws IOException {
      onCall(getConf());
      return super.createNonRecursive(
          path, permission, flags, bufferSize, replication, blockSize, progress);
    }
  }
}
