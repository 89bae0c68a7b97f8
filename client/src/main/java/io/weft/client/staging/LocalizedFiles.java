package io.weft.client.staging;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Funnels;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.CommandException;
import io.weft.core.Json;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.charset.Charset;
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

/**
 * The files that the user ships to the tasks with {@code --files}, {@code --archives}, {@code
 * --jars} and {@code --native-libs}, found and checked. It does not change once it is made.
 */
public final class LocalizedFiles {
  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:/.*");
  private static final String JARS = JobFiles.localized("jars");
  private static final String LIBRARIES = JobFiles.localized("native");

  private final ClientConfig config;
  private final List<LocalizedFile> files = new ArrayList<>();
  private final Set<String> libraryPath = new LinkedHashSet<>();

  /** The SHA-256 of each local file that is large enough for the cache. */
  private final Map<LocalizedFile, HashCode> contentHashes = new HashMap<>();

  private final String hash;

  /** Refuses a file that is missing, or that YARN could not put in place. */
  public LocalizedFiles(ClientConfig config) throws IOException {
    this.config = config;
    addAliased(Options.FILES, false);
    addAliased(Options.ARCHIVES, true);
    for (String entry : config.settings().get(Options.JARS)) {
      addUnder(JARS, Options.JARS.flag(), find(Options.JARS.flag(), entry));
    }
    for (String entry : config.settings().get(Options.NATIVE_LIBS)) {
      addLibraries(Options.NATIVE_LIBS.flag(), entry);
    }
    checkJavaHome();
    this.hash = hashContents();
  }

  /** Whether the job ships no files and sets no {@code --env} variables. */
  public boolean isEmpty() {
    return files.isEmpty() && config.settings().pairs(Options.ENV).isEmpty();
  }

  /**
   * A hash of the shipped files and of {@code --env}. For a remote file it covers the length and
   * modification time, not the content.
   */
  public String hash() {
    return hash;
  }

  /**
   * The SHA-256 of a local file. A large shipped file was hashed earlier, and is not read again.
   */
  public HashCode contentHash(LocalizedFile file) throws IOException {
    HashCode known = contentHashes.get(file);
    return known != null
        ? known
        : MoreFiles.asByteSource(file.localFile().toPath()).hash(Hashing.sha256());
  }

  public List<LocalizedFile> files() {
    return List.copyOf(files);
  }

  public List<LocalizedFile> jars() {
    return files.stream().filter(file -> file.flag().equals(Options.JARS.flag())).toList();
  }

  /**
   * Whether a relative path in the working folder is a shipped file, or inside a shipped archive or
   * folder.
   */
  public boolean covers(String path) {
    return files.stream().anyMatch(file -> file.covers(path));
  }

  /**
   * Whether a program that writes at this relative path would write over what is shipped. A shipped
   * folder may be written in, since each container has a copy of its own.
   */
  public boolean isInTheWayOf(String path) {
    return files.stream()
        .anyMatch(
            file ->
                (file.name() + "/").startsWith(path + "/")
                    || (file.covers(path) && file.source().isFile()));
  }

  /** Whether {@code --java-home} lies in this archive, so that the master needs it too. */
  public boolean holdsJava(LocalizedFile file) {
    return file.archive()
        && config.settings().find(Options.JAVA_HOME).filter(file::covers).isPresent();
  }

  public List<String> libraryPath() {
    return List.copyOf(libraryPath);
  }

  private String hashContents() throws IOException {
    Hasher all =
        Hashing.sha256()
            .newHasher()
            .putString(Json.write(config.settings().pairs(Options.ENV)), UTF_8);
    for (LocalizedFile file : files) {
      all.putString(file.name(), UTF_8);
      if (file.source().isDirectory()) {
        file.copyTo(config.conf(), Funnels.asOutputStream(all));
        continue;
      }
      all.putLong(file.source().getLen());
      if (!file.isLocal()) {
        all.putLong(file.source().getModificationTime());
      } else if (file.source().getLen() < FileCache.SMALLEST_BYTES) {
        all.putBytes(Files.readAllBytes(file.localFile().toPath()));
      } else {
        HashCode content = contentHash(file);
        contentHashes.put(file, content);
        all.putBytes(content.asBytes());
      }
    }
    return all.hash().toString().substring(0, 16);
  }

  private void checkJavaHome() {
    String home = config.settings().find(Options.JAVA_HOME).orElse("/");
    boolean shipped = files.stream().anyMatch(this::holdsJava);
    if (!shipped && LocalizedFile.archiveEnding(new Path(home)).isPresent()) {
      throw CommandException.refused(
          "--java-home %s is an archive. Ship it with --archives %s#jdk, and give --java-home jdk, or jdk/FOLDER if bin/java lies in a folder of it."
              .formatted(home, home));
    }
    if (!shipped && !home.startsWith("/")) {
      throw CommandException.refused(
          "--java-home %s is in none of --archives. Give an absolute path on the nodes, or ship a JDK with --archives FILE#%s."
              .formatted(home, home.replaceFirst("/.*", "")));
    }
  }

  private void addAliased(Option<List<String>> option, boolean archive) throws IOException {
    String flag = option.flag();
    for (String entry : config.settings().get(option)) {
      int hashSign = entry.lastIndexOf('#');
      FileStatus source = find(flag, hashSign < 0 ? entry : entry.substring(0, hashSign));
      String alias = hashSign < 0 ? source.getPath().getName() : entry.substring(hashSign + 1);
      LocalizedFile.checkAlias(flag, alias);
      add(new LocalizedFile(flag, alias, source, archive));
    }
  }

  private void addLibraries(String flag, String entry) throws IOException {
    FileStatus source = find(flag, entry);
    Path path = source.getPath();
    if (source.isFile() && LocalizedFile.archiveEnding(path).isPresent()) {
      String folder = LIBRARIES + "-" + files.size();
      add(new LocalizedFile(flag, folder, source, true));
      libraryPath.addAll(List.of(folder, folder + "/lib", folder + "/lib64"));
      return;
    }
    // The path may be a folder or one library: listStatus of a file returns that file.
    List<FileStatus> libraries =
        Arrays.stream(path.getFileSystem(config.conf()).listStatus(path))
            .filter(FileStatus::isFile)
            .sorted()
            .toList();
    if (libraries.isEmpty()) {
      throw CommandException.refused(
          "%s: %s holds no file. Name the folder that the libraries lie in.".formatted(flag, path));
    }
    for (FileStatus file : libraries) {
      addUnder(LIBRARIES, flag, file);
    }
    libraryPath.add(LIBRARIES);
  }

  private void addUnder(String folder, String flag, FileStatus file) {
    add(new LocalizedFile(flag, folder + "/" + file.getPath().getName(), file, false));
  }

  private void add(LocalizedFile file) {
    file.check(files);
    files.add(file);
  }

  private FileStatus find(String flag, String text) throws IOException {
    boolean hasScheme = SCHEME.matcher(text).matches();
    if (!hasScheme
        && !Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"))
            .newEncoder()
            .canEncode(text)) {
      throw LocalizedFile.undecodable(flag, text);
    }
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
