package io.weft.local;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFs;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The local file system of the NodeManagers. The bundled Hadoop has no native library, and without
 * one the stock class starts {@code chmod} or {@code readlink} for each file: 150 processes for the
 * smallest job. This one uses {@code java.nio} for both. Safe for any thread.
 */
final class NioLocalFs extends ChecksumFs {
  private static final String KEY = "fs.AbstractFileSystem.file.impl";

  /** Hadoop calls this by reflection. */
  NioLocalFs(URI uri, Configuration conf) throws IOException, URISyntaxException {
    super(new RawNioLocalFs(uri, conf));
  }

  /** Makes it the default of this JVM. */
  static void install() {
    Configuration.addDefaultResource("io/weft/local/daemon-defaults.xml");
  }

  /** For a client's configuration, which goes to containers that lack this class. */
  static void leaveOut(Configuration conf) {
    conf.set(KEY, org.apache.hadoop.fs.local.LocalFs.class.getName());
  }

  /** The same without checksum files. */
  private static final class RawNioLocalFs extends DelegateToFileSystem {
    RawNioLocalFs(URI uri, Configuration conf) throws IOException, URISyntaxException {
      super(uri, new NioRawLocalFileSystem(), conf, "file", false);
    }

    @Override
    public int getUriDefaultPort() {
      return -1;
    }

    @Override
    public boolean isValidName(String name) {
      return true;
    }
  }

  private static final class NioRawLocalFileSystem extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
      Files.setAttribute(pathToFile(path).toPath(), "unix:mode", (int) permission.toShort());
    }

    @Override
    public FileStatus getFileLinkStatus(Path path) throws IOException {
      return Files.isSymbolicLink(pathToFile(path).toPath())
          ? super.getFileLinkStatus(path)
          : getFileStatus(path);
    }
  }
}
