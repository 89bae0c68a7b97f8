package io.weft.core.jvm;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A class path in the order that an archive needs: the JVM shares no class that follows a folder,
 * and Hadoop's class path begins with the folder of its configuration. With {@link FoldersFirst},
 * the folders' files are still found first.
 *
 * @param jars in their order, each once. Absolute ones are real paths, so that links to one jar
 *     share an archive.
 * @param folders in their order, with the entries that do not exist
 */
record ClassPath(List<String> jars, List<String> folders) {
  /** A folder with more files than this is not one of settings, and is not searched to its end. */
  private static final int MOST_SETTINGS_FILES = 1000;

  /**
   * Takes a class path whose wildcards the JVM has expanded. Empty if another order could load
   * other classes.
   */
  static Optional<ClassPath> of(String text) throws IOException {
    Set<String> jars = new LinkedHashSet<>();
    Set<String> folders = new LinkedHashSet<>();
    int foldersBeforeAJar = 0;
    for (String entry : text.split(File.pathSeparator, -1)) {
      File file = new File(entry);
      if (file.isFile()) {
        jars.add(file.isAbsolute() ? file.getCanonicalPath() : entry);
        foldersBeforeAJar = folders.size();
      } else {
        folders.add(entry.isEmpty() ? "." : entry);
      }
    }
    List<String> ordered = List.copyOf(folders);
    for (String folder : ordered.subList(0, foldersBeforeAJar)) {
      if (mayHoldClasses(new File(folder))) {
        return Optional.empty();
      }
    }
    return Optional.of(new ClassPath(List.copyOf(jars), ordered));
  }

  private static boolean mayHoldClasses(File folder) {
    List<File> found = new ArrayList<>(List.of(folder));
    for (int i = 0; i < found.size(); i++) {
      if (found.size() > MOST_SETTINGS_FILES || found.get(i).getName().endsWith(".class")) {
        return true;
      }
      File[] entries = found.get(i).listFiles();
      if (entries != null) {
        Collections.addAll(found, entries);
      }
    }
    return false;
  }
}
