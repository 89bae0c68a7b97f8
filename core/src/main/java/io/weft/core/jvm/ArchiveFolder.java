package io.weft.core.jvm;

import io.weft.boot.RuntimeJar;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * The folder in which one account keeps its archives on one machine. An archive is code, so a
 * folder is used only if it belongs to this account and nobody else can write to it. Many processes
 * may use it at once.
 */
record ArchiveFolder(Path path) {
  /** Names another folder than the usual one. */
  static final String VARIABLE = "WEFT_CLASS_ARCHIVES";

  private static final long MOST_BYTES = 400L << 20;
  private static final int MOST_FILES = 50;

  /** YARN's cache folder for the job's user, on the first of the node's disks. */
  static Optional<ArchiveFolder> ofContainer(Map<String, String> environment) throws IOException {
    String chosen = environment.getOrDefault(VARIABLE, "");
    String caches = environment.getOrDefault("LOCAL_USER_DIRS", "");
    if (!chosen.isEmpty()) {
      return openBelowSafeParents(Path.of(chosen));
    }
    // Inside Docker the user's folder is only a mount point's parent, which is root's and does not
    // last.
    Path cache = Path.of(caches.split(",", 2)[0]);
    return caches.isEmpty() || !Files.isWritable(cache)
        ? Optional.empty()
        : open(cache.resolve("weft-classes"));
  }

  static Optional<ArchiveFolder> ofUser(Map<String, String> environment) throws IOException {
    return openBelowSafeParents(pathOfUser(environment));
  }

  /** The folder among the user's other caches. */
  static Path pathOfUser(Map<String, String> environment) {
    String chosen = environment.getOrDefault(VARIABLE, "");
    String caches = environment.getOrDefault("XDG_CACHE_HOME", "");
    String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
    if (!chosen.isEmpty()) {
      return Path.of(chosen).toAbsolutePath();
    }
    return (caches.startsWith("/") ? Path.of(caches) : Path.of(home, ".cache"))
        .resolve("weft/classes");
  }

  /**
   * Makes the folder if need be. Empty if it is not safe, or if the JVM could not take its name.
   */
  static Optional<ArchiveFolder> open(Path path) throws IOException {
    if (!path.isAbsolute() || path.toString().contains(File.pathSeparator)) {
      return Optional.empty();
    }
    Path existing = path;
    while (!Files.exists(existing)) {
      existing = Objects.requireNonNull(existing.getParent());
    }
    // Under sudo, HOME may still be another account's, where nothing of root's should be left.
    if (!isOwn(existing) && (existing.equals(path) || !isSticky(existing))) {
      return Optional.empty();
    }
    Files.createDirectories(
        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Path real = path.toRealPath();
    return isClosed(real) && isOwn(real) ? Optional.of(new ArchiveFolder(real)) : Optional.empty();
  }

  /**
   * Whoever can write to a parent can put another folder in this one's place. YARN's own folders
   * are trusted.
   */
  private static Optional<ArchiveFolder> openBelowSafeParents(Path path) throws IOException {
    Optional<ArchiveFolder> folder = open(path);
    for (Path parent = folder.isPresent() ? folder.get().path.getParent() : null;
        parent != null;
        parent = parent.getParent()) {
      boolean ownerIsSafe = isOwn(parent) || Files.getAttribute(parent, "unix:uid").equals(0);
      if (!ownerIsSafe || !(isClosed(parent) || isSticky(parent))) {
        return Optional.empty();
      }
    }
    return folder;
  }

  /** A whole copy of the {@link RuntimeJar} in this {@code weft.jar}, which is marked as used. */
  Path copyOfRuntime(File weftJar) throws IOException {
    try (ZipFile outer = new ZipFile(weftJar)) {
      ZipEntry entry = outer.getEntry("lib/" + RuntimeJar.NAME);
      Path copy =
          path.resolve(
              "runtime-" + Long.toHexString(entry.getCrc()) + "-" + entry.getSize() + ".jar");
      if (!Files.exists(copy) || ClassArchive.checksumOf(copy) != entry.getCrc()) {
        Path draft = Path.of(copy + ".draft-" + Long.toHexString(System.nanoTime()));
        try (InputStream in = outer.getInputStream(entry)) {
          Files.copy(in, draft);
          ClassArchive.stamp(draft.toFile(), entry.getCrc());
          Files.move(draft, copy, StandardCopyOption.ATOMIC_MOVE);
        } finally {
          Files.deleteIfExists(draft);
        }
        trim();
      }
      ClassArchive.stamp(copy.toFile(), entry.getCrc());
      return copy;
    }
  }

  List<File> files() {
    File[] files = path.toFile().listFiles();
    return files == null ? List.of() : List.of(files);
  }

  /**
   * Removes the files that were used longest ago, until the rest are within the limits. A running
   * JVM keeps its archive.
   */
  void trim() throws IOException {
    record Entry(File file, FileTime used) {}
    Pattern ours = Pattern.compile("(client|local_cluster|container|runtime)-\\p{XDigit}+[-.].*");
    List<Entry> newestFirst = new ArrayList<>();
    for (File file : files()) {
      try {
        if (ours.matcher(file.getName()).matches()) {
          // Each use sets the modification time, if only to the same value, and so changes this
          // one.
          newestFirst.add(
              new Entry(file, (FileTime) Files.getAttribute(file.toPath(), "unix:ctime")));
        }
      } catch (NoSuchFileException gone) {
        // Another process has removed or published it.
      }
    }
    newestFirst.sort(Comparator.comparing(Entry::used).reversed());
    long bytes = 0;
    for (int i = 0; i < newestFirst.size(); i++) {
      bytes += newestFirst.get(i).file().length();
      if (bytes > MOST_BYTES || i >= MOST_FILES) {
        Files.deleteIfExists(newestFirst.get(i).file().toPath());
      }
    }
  }

  /** By number, since an account need not have a name. */
  private static boolean isOwn(Path file) throws IOException {
    return Files.getAttribute(file, "unix:uid")
        .equals(Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
  }

  private static boolean isClosed(Path folder) throws IOException {
    return (modeOf(folder) & 0022) == 0;
  }

  /** As {@code /tmp} is, where every account may make a folder of its own. */
  private static boolean isSticky(Path folder) throws IOException {
    return (modeOf(folder) & 01000) != 0;
  }

  private static int modeOf(Path file) throws IOException {
    return (Integer) Files.getAttribute(file, "unix:mode");
  }
}
