package io.weft.gpu;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * A folder of empty files that every user of a node can lock. Safe for any thread.
 *
 * <p>The folder and its files get their modes under a temporary name and their real name after, so
 * another user never finds one that the creator's umask keeps them out of. Files are never deleted:
 * a lock on a deleted file would not exclude a lock on its successor.
 */
final class LockFolder {
  private static final int STICKY_AND_OPEN_TO_ALL = 01777;
  private static final int WRITABLE_BY_ALL = 0666;
  private static final String KEEP_FILE = ".keep";

  private final Path folder;

  private LockFolder(Path folder) {
    this.folder = folder;
  }

  /** Creates the folder if it is absent. One that exists keeps its owner and mode. */
  static LockFolder at(Path path) throws IOException {
    Path folder = path.toAbsolutePath();
    if (!Files.exists(folder, NOFOLLOW_LINKS)) {
      createFolder(folder);
    }
    if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      throw new IOException(folder + " is a symbolic link or a file, not a folder");
    }
    return new LockFolder(folder);
  }

  /** Opens a file for locking, creating it if it is absent. */
  FileChannel open(String name) throws IOException {
    Path file = folder.resolve(name);
    if (!Files.exists(file, NOFOLLOW_LINKS)) {
      createFile(file);
    }
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      throw new IOException(file + " is a symbolic link or a folder, not a plain file");
    }
    // With CREATE, Linux's fs.protected_regular refuses another user's file in a sticky folder.
    return FileChannel.open(file, READ, WRITE, NOFOLLOW_LINKS);
  }

  private static void createFolder(Path folder) throws IOException {
    Path parent = requireNonNull(folder.getParent());
    if (!Files.isDirectory(parent)) {
      Files.createDirectories(parent);
    }
    Path draft = Files.createTempDirectory(parent, ".weft-gpu-");
    try {
      // A rename replaces an empty folder, so another process's rename must not find this one
      // empty.
      Files.createFile(draft.resolve(KEEP_FILE));
      Files.setAttribute(draft, "unix:mode", STICKY_AND_OPEN_TO_ALL, NOFOLLOW_LINKS);
      Files.move(draft, folder, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      Files.deleteIfExists(draft.resolve(KEEP_FILE));
      Files.delete(draft);
      if (!Files.exists(folder, NOFOLLOW_LINKS)) {
        throw e;
      }
    }
  }

  private void createFile(Path file) throws IOException {
    Path draft = Files.createTempFile(folder, ".draft-", "");
    try {
      Files.setAttribute(draft, "unix:mode", WRITABLE_BY_ALL, NOFOLLOW_LINKS);
      // Unlike a rename, a link never replaces a file that another process has just made and
      // locked.
      Files.createLink(file, draft);
    } catch (FileAlreadyExistsException anotherWasFirst) {
      return;
    } finally {
      Files.delete(draft);
    }
  }
}
