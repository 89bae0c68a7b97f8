package io.weft.client.staging;

import com.google.common.base.Ascii;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * A file that YARN is to put in each container's working folder, which it calls localizing.
 *
 * @param flag the option that named it, for messages
 * @param name where it appears in a container's working folder
 * @param archive whether YARN unpacks it
 */
public record LocalizedFile(String flag, String name, FileStatus source, boolean archive) {
  private static final List<String> ARCHIVE_ENDINGS =
      List.of(".tar.gz", ".tgz", ".tar", ".zip", ".jar");

  /** The ending by which YARN knows how to unpack this file, if it has one. */
  public static Optional<String> archiveEnding(Path file) {
    return ARCHIVE_ENDINGS.stream().filter(Ascii.toLowerCase(file.getName())::endsWith).findFirst();
  }

  /** Whether it is on this machine only, and so must be staged. */
  public boolean isLocal() {
    return "file".equals(source.getPath().toUri().getScheme());
  }

  /** Whether a relative path in the working folder is this file, or lies inside it. */
  boolean covers(String path) {
    return (path + "/").startsWith(name + "/");
  }

  public File localFile() {
    return new File(source.getPath().toUri().getPath());
  }

  public void copyTo(Configuration conf, OutputStream out) throws IOException {
    Path path = source.getPath();
    try (InputStream in =
        isLocal()
            ? Files.newInputStream(localFile().toPath())
            : path.getFileSystem(conf).open(path)) {
      in.transferTo(out);
    }
  }
}
