package io.weft.client;

import io.weft.core.job.JobFiles;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** The files that the user sends to the tasks, found and checked. Unchanging once made. */
final class Shipment {
  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:/.*");
  private static final String JARS = JobFiles.localized("jars");
  private static final String LIBRARIES = JobFiles.localized("native");

  private final Invocation invocation;
  private final List<Parcel> parcels = new ArrayList<>();
  private final Set<String> libraryPath = new LinkedHashSet<>();

  private Shipment(Invocation invocation) {
    this.invocation = invocation;
  }

  static Shipment of(Invocation invocation) throws IOException {
    Shipment shipment = new Shipment(invocation);
    Settings settings = invocation.settings();
    for (String entry : settings.get(Options.FILES)) {
      shipment.addAliased(Options.FILES.flag(), entry, false);
    }
    for (String entry : settings.get(Options.ARCHIVES)) {
      shipment.addAliased(Options.ARCHIVES.flag(), entry, true);
    }
    for (String entry : settings.get(Options.JARS)) {
      shipment.addUnder(JARS, Options.JARS.flag(), shipment.find(Options.JARS.flag(), entry));
    }
    for (String entry : settings.get(Options.NATIVE_LIBS)) {
      shipment.addLibraries(Options.NATIVE_LIBS.flag(), entry);
    }
    shipment.checkJavaHome();
    return shipment;
  }

  List<Parcel> parcels() {
    return List.copyOf(parcels);
  }

  List<Parcel> jars() {
    return parcels.stream().filter(parcel -> parcel.flag().equals(Options.JARS.flag())).toList();
  }

  /**
   * Whether a relative path in the working folder is a shipped file, or inside a shipped archive.
   */
  boolean covers(String path) {
    return parcels.stream().anyMatch(parcel -> parcel.covers(path));
  }

  /** Whether {@code --java-home} lies in it, so that the master needs it too. */
  boolean holdsJava(Parcel parcel) {
    return parcel.archive()
        && invocation.settings().find(Options.JAVA_HOME).filter(parcel::covers).isPresent();
  }

  List<String> libraryPath() {
    return List.copyOf(libraryPath);
  }

  private void checkJavaHome() {
    String home = invocation.settings().find(Options.JAVA_HOME).orElse("/");
    if (Parcel.archiveEnding(new Path(home)).isPresent()
        && parcels.stream().noneMatch(this::holdsJava)) {
      throw CommandException.refused(
          "--java-home %s is an archive. Ship it with --archives %s#jdk, and give --java-home jdk, or jdk/FOLDER if bin/java lies in a folder of it."
              .formatted(home, home));
    }
    if (!home.startsWith("/") && parcels.stream().noneMatch(this::holdsJava)) {
      throw CommandException.refused(
          "--java-home %s is in none of --archives. Give an absolute path on the nodes, or ship a JDK with --archives FILE#%s."
              .formatted(home, home.replaceFirst("/.*", "")));
    }
  }

  private void addAliased(String flag, String entry, boolean archive) throws IOException {
    int hash = entry.lastIndexOf('#');
    FileStatus source = find(flag, hash < 0 ? entry : entry.substring(0, hash));
    String alias = hash < 0 ? source.getPath().getName() : entry.substring(hash + 1);
    ParcelCheck.checkAlias(flag, alias);
    add(new Parcel(flag, alias, source, archive));
  }

  private void addLibraries(String flag, String entry) throws IOException {
    FileStatus source = find(flag, entry);
    Path path = source.getPath();
    if (source.isFile() && Parcel.archiveEnding(path).isPresent()) {
      String folder = LIBRARIES + "-" + parcels.size();
      add(new Parcel(flag, folder, source, true));
      libraryPath.addAll(List.of(folder, folder + "/lib", folder + "/lib64"));
      return;
    }
    // Listing a file gives that file.
    List<FileStatus> files =
        Arrays.stream(path.getFileSystem(invocation.conf()).listStatus(path))
            .filter(FileStatus::isFile)
            .sorted()
            .toList();
    if (files.isEmpty()) {
      throw CommandException.refused(
          "%s: %s holds no file. Name the folder that the libraries lie in.".formatted(flag, path));
    }
    for (FileStatus file : files) {
      addUnder(LIBRARIES, flag, file);
    }
    libraryPath.add(LIBRARIES);
  }

  private void addUnder(String folder, String flag, FileStatus file) throws IOException {
    add(new Parcel(flag, folder + "/" + file.getPath().getName(), file, false));
  }

  private void add(Parcel parcel) throws IOException {
    ParcelCheck.check(parcel, parcels);
    parcels.add(parcel);
  }

  private FileStatus find(String flag, String text) throws IOException {
    boolean hasScheme = SCHEME.matcher(text).matches();
    Path path = hasScheme ? invocation.qualify(flag, text) : new Path(new File(text).toURI());
    try {
      return path.getFileSystem(invocation.conf()).getFileStatus(path);
    } catch (FileNotFoundException e) {
      throw CommandException.refused(
          "%s: %s does not exist. Check the path%s."
              .formatted(flag, path, hasScheme ? "" : "; without a scheme it is on this machine"));
    }
  }
}
