package io.weft.core.jvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32;

/**
 * The archive for one set of classes, one Java and one list of jars, whether it exists or not.
 *
 * <p>Its file is named {@code KEY-CHECKSUM-ORDER.jsa}. ORDER is the {@link JarOrder} that a JVM
 * must have in order to use it. The key changes with the Java and with each jar's name, size and
 * time. The JVM checks those too, and goes without an archive that does not fit. It does not notice
 * a damaged one, and could crash on it, so every look-up reads the whole file and compares its
 * checksum.
 */
record ClassArchive(ClassSet classes, List<String> jars, ArchiveFolder folder, String key) {
  /** Empty if this process has no folder for it. */
  static Optional<ClassArchive> of(ClassSet classes, ClassPath path) throws IOException {
    Optional<ArchiveFolder> folder =
        classes == ClassSet.CONTAINER
            ? ArchiveFolder.ofContainer(System.getenv())
            : ArchiveFolder.ofUser(System.getenv());
    return folder.isPresent()
        ? Optional.of(of(classes, path.jars(), folder.get()))
        : Optional.empty();
  }

  static ClassArchive of(ClassSet classes, List<String> jars, ArchiveFolder folder) {
    StringBuilder text = new StringBuilder(System.getProperty("java.vm.version"));
    // Not by its path, which differs in each container if the job ships its Java.
    describe(new File(System.getProperty("java.home"), "lib/modules"), text);
    for (String jar : jars) {
      describe(new File(jar), text.append(jar));
    }
    CRC32 crc = new CRC32();
    crc.update(text.toString().getBytes(UTF_8));
    String set = classes.name().toLowerCase(Locale.ROOT);
    return new ClassArchive(classes, jars, folder, set + "-" + Long.toHexString(crc.getValue()));
  }

  /**
   * The file, if it is there and whole. A damaged one is removed, and a whole one is marked as
   * used.
   */
  Optional<Path> find() throws IOException {
    for (File file : folder.files()) {
      if (file.getName().startsWith(key + "-") && file.getName().endsWith(".jsa")) {
        if (file.getName().startsWith(stemOf(file.toPath()))) {
          file.setLastModified(System.currentTimeMillis());
          return Optional.of(file.toPath());
        }
        Files.deleteIfExists(file.toPath());
      }
    }
    return Optional.empty();
  }

  /**
   * Whether making it has failed within a day. Some Javas cannot make one, and must not try at
   * every start.
   */
  boolean hasFailedLately() {
    return isRecent(failureLog());
  }

  /** A file that says that a job has waited for it in vain. */
  Path lateMark() {
    return sibling(".late");
  }

  /** Whether the file was written within a day. */
  static boolean isRecent(Path file) {
    return System.currentTimeMillis() - file.toFile().lastModified() < TimeUnit.DAYS.toMillis(1);
  }

  /** What the JVM said that failed to make it. */
  Path failureLog() {
    return sibling(".failed");
  }

  /** The path that an archive with this content has once it is published. */
  Path placeFor(Path content, JarOrder order) throws IOException {
    return folder.path().resolve(stemOf(content) + order + ".jsa");
  }

  /** The order of the jars for a file that {@link #find} gave. */
  List<String> jarsFor(Path file) {
    String name = file.getFileName().toString();
    return JarOrder.parse(name.substring(name.lastIndexOf('-') + 1, name.lastIndexOf('.')))
        .applyTo(jars);
  }

  /** A file of the folder whose name is the key and this ending. */
  Path sibling(String ending) {
    return folder.path().resolve(key + ending);
  }

  /**
   * The JVM knows a jar by its size and time, and each copy has a new time. So a copy's is set from
   * its content.
   */
  static void stamp(File jar, long checksum) {
    jar.setLastModified((checksum / 4 + 1) * 1000);
  }

  /** Every stamp is a time before the year 2005. */
  static boolean isStamped(File jar) {
    return jar.lastModified() <= (1L << 30) * 1000;
  }

  static long checksumOf(Path file) throws IOException {
    CRC32 crc = new CRC32();
    ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 18);
    try (FileChannel in = FileChannel.open(file)) {
      while (in.read(buffer.clear()) >= 0) {
        crc.update(buffer.flip());
      }
    }
    return crc.getValue();
  }

  private String stemOf(Path content) throws IOException {
    return key + "-" + Long.toHexString(checksumOf(content)) + "-";
  }

  private static void describe(File file, StringBuilder into) {
    into.append(' ').append(file.length()).append(' ').append(file.lastModified()).append('\n');
  }
}
