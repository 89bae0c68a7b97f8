package io.weft.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.io.MoreFiles;
import io.weft.core.settings.BadSettingException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.fs.FileUtil;

/**
 * A folder that one cluster holds the lock of. Only {@code conf} and {@code weft-cluster} in it are
 * the cluster's own, and a marker file in each shows that they are. Safe for any thread.
 */
final class ClusterFolder implements Closeable {
  private static final String MARKER = ".weft-cluster";

  /**
   * The characters that the folder's path must not hold. Hadoop splits lists of paths at some of
   * them, and its launch scripts do not quote the others.
   */
  private static final Pattern UNSAFE = Pattern.compile("[\\s,:;$%#&|<>()\\[\\]{}*?'\"`\\\\]");

  private final Path root;
  private final boolean temporary;
  private final FileChannel lock;

  private ClusterFolder(Path root, boolean temporary, FileChannel lock) {
    this.root = root;
    this.temporary = temporary;
    this.lock = lock;
  }

  /** Takes the user's folder, and clears what an earlier cluster left in it. */
  static ClusterFolder claim(Path dir) {
    Path root = dir.toAbsolutePath().normalize();
    requireSafe(root, "Choose another --dir.");
    try {
      return open(root, false);
    } catch (IOException e) {
      throw new BadSettingException(
          "Cannot use %s for the cluster: %s. Choose another --dir.".formatted(root, e));
    }
  }

  /** A new folder, all of which goes when it is closed. */
  static ClusterFolder temporary() throws IOException {
    Path parent = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
    requireSafe(parent, "Set java.io.tmpdir to another folder, in JDK_JAVA_OPTIONS.");
    return open(Files.createTempDirectory(parent, "weft-local-"), true);
  }

  private static ClusterFolder open(Path root, boolean temporary) throws IOException {
    Path state = stateIn(root);
    requireOwn(state);
    requireOwn(confIn(root));
    Files.createDirectories(state);
    FileChannel lock = FileChannel.open(state.resolve(MARKER), CREATE, WRITE);
    if (!tryLock(lock)) {
      lock.close();
      throw new BadSettingException(
          "A cluster is running in %s. Stop it, or choose another --dir.".formatted(root));
    }
    delete(confIn(root));
    for (Path left : list(state)) {
      if (!left.endsWith(MARKER)) {
        delete(left);
      }
    }
    return new ClusterFolder(root, temporary, lock);
  }

  /** For HADOOP_CONF_DIR. It exists only while the cluster is ready. */
  Path conf() {
    return confIn(root);
  }

  /** The daemons' log. */
  Path log() {
    return own("cluster.log");
  }

  /** The daemons' log, or a copy of it if this folder is about to go. */
  Path lastingLog() throws IOException {
    return temporary ? saveLogs().resolve(log().getFileName()) : log();
  }

  /** Holds a folder for each node, and in those one for each application. */
  Path containerLogs() {
    return own("logs");
  }

  /** The path of this name inside {@code weft-cluster}, for the cluster's own files. */
  Path own(String name) {
    return stateIn(root).resolve(name);
  }

  /**
   * The folder to delete when the cluster ends: all of a temporary folder, or else only {@link
   * #conf}.
   */
  Path disposable() {
    return temporary ? root : conf();
  }

  /** Makes a finished folder appear as {@link #conf}, all at once. */
  void publishConf(Path draft) throws IOException {
    Files.createFile(draft.resolve(MARKER));
    Files.move(draft, conf(), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Copies the daemons' and the containers' logs to a new folder beside this one. */
  Path saveLogs() throws IOException {
    Path saved = Files.createTempDirectory(root.resolve("..").normalize(), "weft-logs-");
    Files.copy(log(), saved.resolve(log().getFileName()));
    for (Path node : list(containerLogs())) {
      for (Path application : list(node)) {
        for (Path container : list(application)) {
          FileUtils.copyDirectoryToDirectory(container.toFile(), saved.toFile());
        }
      }
    }
    return saved;
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      if (temporary || Files.exists(conf().resolve(MARKER))) {
        delete(disposable());
      }
    }
  }

  private static Path confIn(Path root) {
    return root.resolve("conf");
  }

  private static Path stateIn(Path root) {
    return root.resolve("weft-cluster");
  }

  private static boolean tryLock(FileChannel channel) throws IOException {
    try {
      return channel.tryLock() != null;
    } catch (OverlappingFileLockException e) {
      return false;
    }
  }

  private static void requireSafe(Path path, String advice) {
    Matcher unsafe = UNSAFE.matcher(path.toString());
    if (unsafe.find()) {
      throw new BadSettingException(
          "Hadoop cannot run in %s, because of the \"%s\" in that path. %s"
              .formatted(path, unsafe.group(), advice));
    }
  }

  private static void requireOwn(Path folder) {
    if (Files.exists(folder, NOFOLLOW_LINKS)
        && (Files.isSymbolicLink(folder) || !Files.exists(folder.resolve(MARKER)))) {
      throw new BadSettingException(
          "%s exists, and no local cluster made it. Move it away, or choose another --dir."
              .formatted(folder));
    }
  }

  private static List<Path> list(Path folder) throws IOException {
    return Files.isDirectory(folder) ? MoreFiles.listFiles(folder) : List.of();
  }

  /**
   * Deletes a file or a tree. It follows no link, and makes writable the folders that YARN made
   * read-only.
   */
  private static void delete(Path path) throws IOException {
    if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
      FileUtil.setWritable(path.toFile(), true);
      for (Path entry : list(path)) {
        delete(entry);
      }
    }
    Files.deleteIfExists(path);
  }
}
