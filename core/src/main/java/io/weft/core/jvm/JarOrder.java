package io.weft.core.jvm;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.io.Closer;
import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * An order for a class path in which the jars of an archive's classes lead, and the rest follow. An
 * archive is made from the leading jars alone. They are some twenty of Hadoop's two hundred, and
 * the JVM's work for each class grows with their number.
 *
 * <p>Two jars that have a file of the same name keep their order, so every class and resource is
 * found where it was before.
 *
 * @param leading has bit {@code i} set if jar number {@code i} leads. Zero stands for all of them.
 */
record JarOrder(BigInteger leading) {
  private static final JarOrder UNCHANGED = new JarOrder(BigInteger.ZERO);

  /** The order takes a character for every four jars in a file's name, which may have 255. */
  private static final int MOST_JARS = 800;

  private static final String VERSIONS = "META-INF/versions/";

  /** Files that most jars have, and that only describe their own jar. */
  private static final Pattern BOILERPLATE =
      Pattern.compile("META-INF/(MANIFEST|LICENSE|NOTICE|DEPENDENCIES|maven/|proguard/)");

  /** {@code classFiles} are names such as {@code java/sql/Date.class}. */
  static JarOrder of(List<String> jars, Set<String> classFiles) {
    if (jars.size() > MOST_JARS) {
      return UNCHANGED;
    }
    BigInteger leading = BigInteger.ZERO;
    SetMultimap<String, JarFile> leadersByFolder = HashMultimap.create();
    try (Closer opened = Closer.create()) {
      // From the end, because a jar must lead if it shares a name with a later one that does.
      for (int i = jars.size() - 1; i >= 0; i--) {
        List<JarFile> together = openWithNamedJars(new File(jars.get(i)), opened);
        if (together.stream()
            .flatMap(JarOrder::namesIn)
            .anyMatch(
                name ->
                    classFiles.contains(name) || isIn(leadersByFolder.get(folderOf(name)), name))) {
          if (together.size() > 1) {
            return UNCHANGED;
          }
          JarFile jar = together.get(0);
          leading = leading.setBit(i);
          namesIn(jar).forEach(name -> leadersByFolder.put(folderOf(name), jar));
        }
      }
    } catch (IOException | IllegalArgumentException notAJar) {
      // Such as a native library on the class path, which the JVM passes over.
      return UNCHANGED;
    }
    return new JarOrder(leading);
  }

  /** Reads what {@link #toString} gave. */
  static JarOrder parse(String text) {
    return new JarOrder(new BigInteger(text, 16));
  }

  List<String> leadersOf(List<String> jars) {
    List<String> leaders = new ArrayList<>();
    for (int i = 0; i < jars.size(); i++) {
      if (leading.signum() == 0 || leading.testBit(i)) {
        leaders.add(jars.get(i));
      }
    }
    return leaders;
  }

  /** The jars must be distinct. */
  List<String> applyTo(List<String> jars) {
    Set<String> ordered = new LinkedHashSet<>(leadersOf(jars));
    ordered.addAll(jars);
    return List.copyOf(ordered);
  }

  @Override
  public String toString() {
    return leading.toString(16);
  }

  /**
   * The files that a program may look for, also those for one release of Java. Not by {@code
   * versionedStream}, which keeps every name in memory: a jar can have 400,000, and an agent has a
   * small heap.
   */
  private static Stream<String> namesIn(JarFile jar) {
    return jar.stream()
        .map(ZipEntry::getName)
        .map(
            name ->
                name.startsWith(VERSIONS)
                    ? name.substring(name.indexOf('/', VERSIONS.length()) + 1)
                    : name)
        .filter(name -> !name.isEmpty() && !name.endsWith("/") && !isBoilerplate(name));
  }

  private static boolean isBoilerplate(String name) {
    return name.equals("module-info.class")
        || (name.startsWith("META-INF/") && BOILERPLATE.matcher(name).lookingAt());
  }

  private static boolean isIn(Set<JarFile> jars, String name) {
    return !jars.isEmpty() && jars.stream().anyMatch(jar -> jar.getEntry(name) != null);
  }

  private static String folderOf(String name) {
    return name.substring(0, name.lastIndexOf('/') + 1);
  }

  /**
   * A jar, and those that the JVM searches with it because a manifest's {@code Class-Path} names
   * them.
   */
  private static List<JarFile> openWithNamedJars(File first, Closer opened) throws IOException {
    List<File> files = new ArrayList<>(List.of(first));
    List<JarFile> jars = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      jars.add(
          opened.register(new JarFile(files.get(i), false, ZipFile.OPEN_READ, Runtime.version())));
      Manifest manifest = jars.get(i).getManifest();
      String urls =
          manifest == null
              ? null
              : manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
      for (String url : Splitter.on(' ').omitEmptyStrings().split(Strings.nullToEmpty(urls))) {
        File named = new File(files.get(i).toURI().resolve(url));
        if (named.exists() && !files.contains(named)) {
          files.add(named);
        }
      }
    }
    return jars;
  }
}
