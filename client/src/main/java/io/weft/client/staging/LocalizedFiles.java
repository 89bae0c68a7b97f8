package io.weft.client.staging;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.CommandException;
import io.weft.core.Json;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** The files that the user sends to the tasks, found and checked. Unchanging once made. */
public final class LocalizedFiles {
  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:/.*");
  private static final String JARS = JobFiles.localized("jars");
  private static final String LIBRARIES = JobFiles.localized("native");

  private final ClientConfig config;
  private final List<LocalizedFile> parcels = new ArrayList<>();
  private final Set<String> libraryPath = new LinkedHashSet<>();

  /** The SHA-256 of each local file that is large enough for the cache. */
  private final Map<LocalizedFile, HashCode> contentHashes = new HashMap<>();

  private String hash = "";

  private LocalizedFiles(ClientConfig config) {
    this.config = config;
  }

  public static LocalizedFiles of(ClientConfig config) throws IOException {
    LocalizedFiles shipped = new LocalizedFiles(config);
    Settings settings = config.settings();
    for (String entry : settings.get(Options.FILES)) {
      shipped.addAliased(Options.FILES.flag(), entry, false);
    }
    for (String entry : settings.get(Options.ARCHIVES)) {
      shipped.addAliased(Options.ARCHIVES.flag(), entry, true);
    }
    for (String entry : settings.get(Options.JARS)) {
      shipped.addUnder(JARS, Options.JARS.flag(), shipped.find(Options.JARS.flag(), entry));
    }
    for (String entry : settings.get(Options.NATIVE_LIBS)) {
      shipped.addLibraries(Options.NATIVE_LIBS.flag(), entry);
    }
    shipped.checkJavaHome();
    shipped.hashContents();
    return shipped;
  }

  /** Whether the job has neither files nor variables of its own. */
  public boolean isEmpty() {
    return parcels.isEmpty() && config.settings().pairs(Options.ENV).isEmpty();
  }

  /** Changes when a file or a variable does. A file on the cluster goes by its length and time. */
  public String hash() {
    return hash;
  }

  /**
   * The SHA-256 of a local file, which is read for that only once if it is a large one of these.
   */
  public HashCode contentHash(LocalizedFile localized) throws IOException {
    HashCode known = contentHashes.get(localized);
    return known != null
        ? known
        : MoreFiles.asByteSource(localized.localFile().toPath()).hash(Hashing.sha256());
  }

  public List<LocalizedFile> parcels() {
    return List.copyOf(parcels);
  }

  public List<LocalizedFile> jars() {
    return parcels.stream()
        .filter(localized -> localized.flag().equals(Options.JARS.flag()))
        .toList();
  }

  /**
   * Whether a relative path in the working folder is a shipped file, or inside a shipped archive.
   */
  public boolean covers(String path) {
    return parcels.stream().anyMatch(localized -> localized.covers(path));
  }

  /** Whether {@code --java-home} lies in it, so that the master needs it too. */
  public boolean holdsJava(LocalizedFile localized) {
    return localized.archive()
        && config.settings().find(Options.JAVA_HOME).filter(localized::covers).isPresent();
  }

  public List<String> libraryPath() {
    return List.copyOf(libraryPath);
  }

  private void hashContents() throws IOException {
    Hasher all =
        Hashing.sha256()
            .newHasher()
            .putString(Json.write(config.settings().pairs(Options.ENV)), UTF_8);
    for (LocalizedFile localized : parcels) {
      all.putString(localized.name(), UTF_8).putLong(localized.source().getLen());
      if (!localized.isLocal()) {
        all.putLong(localized.source().getModificationTime());
      } else if (localized.source().getLen() < FileCache.SMALLEST_BYTES) {
        all.putBytes(Files.readAllBytes(localized.localFile().toPath()));
      } else {
        HashCode content = contentHash(localized);
        contentHashes.put(localized, content);
        all.putBytes(content.asBytes());
      }
    }
    hash = all.hash().toString().substring(0, 16);
  }

  private void checkJavaHome() {
    String home = config.settings().find(Options.JAVA_HOME).orElse("/");
    if (LocalizedFile.archiveEnding(new Path(home)).isPresent()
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
    LocalizedFileCheck.checkAlias(flag, alias);
    add(new LocalizedFile(flag, alias, source, archive));
  }

  private void addLibraries(String flag, String entry) throws IOException {
    FileStatus source = find(flag, entry);
    Path path = source.getPath();
    if (source.isFile() && LocalizedFile.archiveEnding(path).isPresent()) {
      String folder = LIBRARIES + "-" + parcels.size();
      add(new LocalizedFile(flag, folder, source, true));
      libraryPath.addAll(List.of(folder, folder + "/lib", folder + "/lib64"));
      return;
    }
    // Listing a file gives that file.
    List<FileStatus> files =
        Arrays.stream(path.getFileSystem(config.conf()).listStatus(path))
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
    add(new LocalizedFile(flag, folder + "/" + file.getPath().getName(), file, false));
  }

  private void add(LocalizedFile localized) throws IOException {
    LocalizedFileCheck.check(localized, parcels);
    parcels.add(localized);
  }

  private FileStatus find(String flag, String text) throws IOException {
    boolean hasScheme = SCHEME.matcher(text).matches();
    Path path = hasScheme ? config.qualify(flag, text) : new Path(new File(text).toURI());
    try {
      return path.getFileSystem(config.conf()).getFileStatus(path);
    } catch (FileNotFoundException e) {
      throw CommandException.refused(
          "%s: %s does not exist. Check the path%s."
              .formatted(flag, path, hasScheme ? "" : "; without a scheme it is on this machine"));
    }
  }
}
