package io.weft.checkpoint;

import io.weft.core.storage.Content;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.fs.viewfs.ViewFileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/**
 * Resolves folders through ViewFs, tells whether their file system renames atomically, and makes
 * private folders.
 */
public final class Folders {
  private static final FsPermission PRIVATE = new FsPermission((short) 0700);

  private Folders() {}

  /**
   * The same place on the file system that ViewFs has mounted there, since ViewFs itself replaces a
   * file in two steps. Any other path is only qualified. The path need not exist.
   */
  public static Path resolve(Configuration conf, Path path) throws IOException {
    FileSystem fs = path.getFileSystem(conf);
    Path qualified = fs.makeQualified(path);
    if (!(fs instanceof ViewFileSystem)) {
      return qualified;
    }
    return qualified.isRoot() || fs.exists(qualified)
        ? fs.resolvePath(qualified)
        : StrictFileSystem.under(resolve(conf, qualified.getParent()), qualified.getName());
  }

  /** Whether a folder is known to be renamed in one step there. On an object store it is copied. */
  public static boolean hasAtomicRename(Configuration conf, Path resolved) throws IOException {
    FileSystem fs = fileSystemOf(conf, resolved);
    return fs instanceof DistributedFileSystem
        || Set.of("file", "maprfs").contains(fs.getUri().getScheme());
  }

  /**
   * The file system that really holds a resolved path. Where ViewFs is configured to serve {@code
   * hdfs://} itself, even a resolved path leads to ViewFs, so this looks among its mounts.
   */
  static FileSystem fileSystemOf(Configuration conf, Path resolved) throws IOException {
    FileSystem fs = resolved.getFileSystem(conf);
    return fs instanceof ViewFileSystem
        ? Arrays.stream(fs.getChildFileSystems())
            .filter(mounted -> mounted.getUri().resolve("/").equals(fs.getUri().resolve("/")))
            .findFirst()
            .orElse(fs)
        : fs;
  }

  /**
   * Writes a file, and the folders above it that are missing. Where the file system can rename, a
   * reader sees the old content or the new.
   */
  public static void replaceFile(Configuration conf, Path folder, String relative, Content content)
      throws IOException {
    StrictFileSystem fs = StrictFileSystem.of(conf, folder);
    Path file = StrictFileSystem.under(folder, relative);
    boolean renames = hasAtomicRename(conf, folder);
    Path draft =
        renames
            ? new Path(file.getParent(), "_draft-" + Integer.toHexString(relative.hashCode()))
            : file;
    try (OutputStream out = fs.hadoop().create(draft)) {
      content.writeTo(out);
    }
    if (renames) {
      fs.replaceFile(draft, file);
    }
  }

  /** Makes a folder that only its owner can enter, unless it is there. Its parents are ordinary. */
  public static void makePrivate(FileSystem fs, Path folder) throws IOException {
    if (!fs.exists(folder) && !(fs.mkdirs(folder.getParent()) && fs.mkdirs(folder, PRIVATE))) {
      throw new IOException("Cannot create " + folder + ". Check its parent's permissions.");
    }
  }
}
