package io.weft.checkpoint;

import static com.google.common.base.Preconditions.checkArgument;

import io.weft.core.hdfs.DataNodeLostException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/**
 * A Hadoop file system that does exactly what is asked, or throws. Unlike with Hadoop's own calls,
 * a create or a rename never makes a missing parent, a rename never nests or copies, and no failure
 * is returned as false. Fencing depends on this. Safe for any thread.
 */
final class StrictFileSystem {
  static final int BUFFER_BYTES = 64 * 1024;

  private static final int MOST_TRIES = 3;

  private final FileSystem fs;

  private StrictFileSystem(FileSystem fs) {
    this.fs = fs;
  }

  static StrictFileSystem of(Configuration conf, Path path) throws IOException {
    FileSystem fs = Folders.fileSystemOf(conf, path);
    // The checksummed local file system would put a .crc file beside each file.
    return new StrictFileSystem(fs instanceof LocalFileSystem local ? local.getRaw() : fs);
  }

  /** Returns the path of a name that must lie directly in the folder. */
  static Path child(Path folder, String name) {
    checkArgument(
        name.matches("[^/:]+") && !name.equals(".") && !name.equals(".."),
        "\"%s\" cannot name a file in %s. Use a plain name, without / or :.",
        name,
        folder);
    return new Path(folder, name);
  }

  /** Returns the path of a relative name that may have slashes and colons. */
  static Path under(Path folder, String relative) {
    return new Path(folder, new Path(null, null, relative));
  }

  FileSystem hadoop() {
    return fs;
  }

  Path qualify(Path path) {
    return fs.makeQualified(path);
  }

  boolean exists(Path path) throws IOException {
    return fs.exists(path);
  }

  FileStatus status(Path path) throws IOException {
    return fs.getFileStatus(path);
  }

  /** Returns a folder's entries, or none if it is absent. */
  List<FileStatus> list(Path folder) throws IOException {
    try {
      return List.of(fs.listStatus(folder));
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  FSDataInputStream open(Path file) throws IOException {
    return fs.open(file, BUFFER_BYTES);
  }

  byte[] read(Path file) throws IOException {
    try (InputStream in = open(file)) {
      return in.readAllBytes();
    }
  }

  /** Creates or truncates a file in a folder that exists. Closing the stream makes it durable. */
  OutputStream create(Path file) throws IOException {
    return create(file, FsPermission.getFileDefault());
  }

  private OutputStream create(Path file, FsPermission permission) throws IOException {
    // On the local file system, the overloads that take a boolean do create the parent.
    return new DurableOutput(
        file,
        fs.createNonRecursive(
            file,
            permission,
            EnumSet.of(CreateFlag.CREATE, CreateFlag.OVERWRITE, CreateFlag.SYNC_BLOCK),
            BUFFER_BYTES,
            fs.getDefaultReplication(file),
            fs.getDefaultBlockSize(file),
            null));
  }

  void write(Path file, byte[] content) throws IOException {
    write(file, content, FsPermission.getFileDefault());
  }

  /** Starts over if a DataNode vanishes meanwhile. */
  void write(Path file, byte[] content, FsPermission permission) throws IOException {
    for (int tries = 1; ; tries++) {
      try (OutputStream out = create(file, permission)) {
        out.write(content);
        return;
      } catch (DataNodeLostException e) {
        if (tries == MOST_TRIES) {
          throw e;
        }
      }
    }
  }

  /** Makes a folder and any missing parents, with the modes and ACLs that are usual there. */
  void makeFolders(Path folder) throws IOException {
    if (!fs.mkdirs(folder)) {
      throw new IOException("Cannot create " + folder + ". Check its parent's permissions.");
    }
  }

  /** Renames to a name that is free: in one step, where the file system can. */
  void rename(Path from, Path to) throws IOException {
    if (fs instanceof DistributedFileSystem hdfs) {
      hdfs.rename(from, to, Rename.NONE);
    } else if (fs.exists(to)) {
      throw new FileAlreadyExistsException("Cannot rename " + from + ": " + to + " exists.");
    } else if (fs instanceof RawLocalFileSystem local) {
      renameLocally(local, from, to);
    } else if (!fs.exists(to.getParent()) || !fs.rename(from, to)) {
      throw new IOException("Cannot rename " + from + " to " + to + ".");
    }
  }

  /** Renames a file over any file of that name: in one step on HDFS and on local disks. */
  void replaceFile(Path from, Path to) throws IOException {
    if (fs instanceof DistributedFileSystem hdfs) {
      hdfs.rename(from, to, Rename.OVERWRITE);
    } else if (fs instanceof RawLocalFileSystem local) {
      renameLocally(local, from, to);
    } else {
      fs.delete(to, false);
      rename(from, to);
    }
  }

  /** Deletes a file or a whole folder, if it is there. */
  void delete(Path path) throws IOException {
    if (!fs.delete(path, true) && fs.exists(path)) {
      throw new IOException("Cannot delete " + path + ". Check its permissions.");
    }
  }

  // Hadoop answers a failed local rename with a copy, which creates parents.
  private static void renameLocally(RawLocalFileSystem local, Path from, Path to)
      throws IOException {
    Files.move(
        local.pathToFile(from).toPath(),
        local.pathToFile(to).toPath(),
        StandardCopyOption.ATOMIC_MOVE);
  }
}
