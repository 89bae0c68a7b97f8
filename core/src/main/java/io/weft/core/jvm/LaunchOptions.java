package io.weft.core.jvm;

import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The options that give a new JVM a class path and, if there is one, its archive. {@link
 * FoldersFirst} and the main class follow them. They are mostly written as a file for {@code
 * java @FILE}, since a class path can be very long.
 */
public final class LaunchOptions {

  /** The variables from which a JVM takes further options. */
  public static final List<String> OPTION_VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  /**
   * A system property of the new JVM: the {@link ClassSet} of an archive that it should have made.
   */
  static final String MISSING = "io.weft.jvm.missing";

  /** A system property of the new JVM: its class path before that was reordered. */
  private static final String CLASS_PATH = "io.weft.jvm.classPath";

  private final List<String> words = new ArrayList<>();

  /** {@code more} follows the class path, and is not archived. */
  private LaunchOptions(ClassSet classes, String classPath, List<String> more) {
    List<String> entries = new ArrayList<>(List.of(classPath));
    try {
      Optional<ClassPath> path = ClassPath.of(classPath);
      if (path.isPresent()) {
        Optional<ClassArchive> archive = ClassArchive.of(classes, path.get());
        entries =
            new ArrayList<>(
                archive.isPresent() ? addArchiveAndOrderJars(archive.get()) : path.get().jars());
        entries.addAll(path.get().folders());
        words.add(
            "-D"
                + FoldersFirst.PROPERTY
                + "="
                + String.join(File.pathSeparator, path.get().folders()));
        words.add("-D" + CLASS_PATH + "=" + classPath);
      }
    } catch (IOException | RuntimeException noArchive) {
      // The JVM starts without one.
    }
    entries.addAll(more);
    words.addAll(List.of("-cp", String.join(File.pathSeparator, entries)));
  }

  /**
   * For {@code bin/weft}: prints the options for this JVM's class path, and the {@link ClassSet}
   * that the argument names.
   */
  public static void main(String[] args) throws IOException {
    System.out.write(
        argumentFile(
            new LaunchOptions(ClassSet.valueOf(args[0]), ownClassPath(), List.of()).words));
    System.out.flush();
  }

  /** Writes the options for a container's master or agent. */
  public static void writeForContainer(String file) throws IOException {
    File jar = new File(ownClassPath().split(File.pathSeparator, 2)[0]);
    // Only the job's own copy has a relative path.
    if (!jar.isAbsolute() && jar.isFile() && !ClassArchive.isStamped(jar)) {
      ClassArchive.stamp(jar, ClassArchive.checksumOf(jar.toPath()));
    }
    writeForTask(Path.of(file), List.of());
  }

  /**
   * Writes the options for a built-in task, whose class path is this JVM's and then the user's own
   * entries.
   */
  public static void writeForTask(Path file, List<String> usersEntries) throws IOException {
    Files.write(
        file,
        argumentFile(new LaunchOptions(ClassSet.CONTAINER, ownClassPath(), usersEntries).words));
  }

  /**
   * The options for a client that has this JVM's class path, and Weft from this {@code weft.jar}.
   * An archive needs the runtime jar as a file that lasts, so that is copied beside the archives.
   * Empty if there is no folder for those.
   */
  public static Optional<List<String>> ofClient(File weftJar) throws IOException {
    Optional<ArchiveFolder> folder = ArchiveFolder.ofUser(System.getenv());
    if (folder.isEmpty()) {
      return Optional.empty();
    }
    String classPath = folder.get().copyOfRuntime(weftJar) + File.pathSeparator + ownClassPath();
    return Optional.of(
        new LaunchOptions(ClassSet.CLIENT, classPath, List.of(weftJar.getPath())).words);
  }

  /**
   * Where this user's commands keep their archives, and the variable that has a container keep its
   * own there.
   */
  public static Map.Entry<String, Path> folderOfUser() {
    return Map.entry(ArchiveFolder.VARIABLE, ArchiveFolder.pathOfUser(System.getenv()));
  }

  /** The words as the {@code java} command reads them from a file, in the charset of file names. */
  public static byte[] argumentFile(List<String> words) {
    StringBuilder text = new StringBuilder();
    for (String word : words) {
      String escaped =
          word.replace("\\", "\\\\")
              .replace("\"", "\\\"")
              .replace("\n", "\\n")
              .replace("\r", "\\r");
      text.append('"').append(escaped).append("\"\n");
    }
    return text.toString().getBytes(Charset.forName(System.getProperty("sun.jnu.encoding")));
  }

  static String ownClassPath() {
    return System.getProperty(CLASS_PATH, System.getProperty("java.class.path"));
  }

  /** Returns the jars, in the order that the JVM must then have them. */
  private List<String> addArchiveAndOrderJars(ClassArchive archive) throws IOException {
    Optional<Path> file = archive.find();
    if (file.isPresent()) {
      // Without the second, a JVM that cannot use the archive would say so on standard output.
      words.addAll(List.of("-XX:SharedArchiveFile=" + file.get(), "-Xlog:cds*=off"));
      // At its own address the archive needs no rewriting, so the node's JVMs share most of its
      // pages.
      words.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:ArchiveRelocationMode=0"));
    } else if (!archive.hasFailedLately()) {
      words.add("-D" + MISSING + "=" + archive.classes());
    }
    return file.isPresent() ? archive.jarsFor(file.get()) : archive.jars();
  }
}
