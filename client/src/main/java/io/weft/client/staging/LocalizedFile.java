package io.weft.client.staging;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import io.weft.client.cli.CommandException;
import io.weft.core.job.JobFiles;
import io.weft.core.job.ShippedFile;
import io.weft.core.settings.Options;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * A file that YARN is to put in each container's working folder, which it calls localizing.
 *
 * @param flag the option that named it, for messages
 * @param name where it appears in a container's working folder
 * @param archive whether YARN unpacks it
 */
public record LocalizedFile(String flag, String name, FileStatus source, boolean archive) {
  private static final List<String> ARCHIVE_ENDINGS =
      List.of(".tar.gz", ".tgz", ".tar", ".zip", ".jar");

  private static final int FILE_TYPE_BITS = 0170000;

  private static final Set<String> RESERVED =
      Set.of(
          JobFiles.FOLDER,
          "tmp",
          "container_tokens",
          "launch_container.sh",
          "default_container_executor.sh",
          "default_container_executor_session.sh");

  /** The ending by which YARN knows how to unpack this file, if it has one. */
  public static Optional<String> archiveEnding(Path file) {
    return ARCHIVE_ENDINGS.stream().filter(Ascii.toLowerCase(file.getName())::endsWith).findFirst();
  }

  /** Java 17 names local files in the locale's character set, which under cron is often ASCII. */
  static CommandException undecodable(String flag, String name) {
    return CommandException.refused(
        "%s: the name %s cannot be read in this locale. Run the command with LC_ALL=C.UTF-8, or rename the file if its name is not UTF-8."
            .formatted(flag, name));
  }

  /** Whether it is on this machine only, and so must be staged. */
  public boolean isLocal() {
    return "file".equals(source.getPath().toUri().getScheme());
  }

  /** Whether a relative path in the working folder is this file, or lies inside it. */
  boolean covers(String path) {
    return (path + "/").startsWith(name + "/");
  }

  public ShippedFile.Packing packing() {
    return archive
        ? ShippedFile.Packing.ARCHIVE
        : source.isDirectory() ? ShippedFile.Packing.FOLDER : ShippedFile.Packing.FILE;
  }

  public File localFile() {
    return new File(source.getPath().toUri().getPath());
  }

  public void copyTo(Configuration conf, OutputStream out) throws IOException {
    Path path = source.getPath();
    if (source.isDirectory()) {
      PackedFolder.list(conf, path).writeTo(out);
      return;
    }
    try (InputStream in =
        isLocal()
            ? Files.newInputStream(localFile().toPath())
            : path.getFileSystem(conf).open(path)) {
      in.transferTo(out);
    }
  }

  /**
   * Refuses a name, chosen by the user, that lies outside the task's working folder or is reserved
   * there.
   */
  public static void checkAlias(String flag, String alias) {
    List<String> parts = Splitter.on('/').splitToList(alias);
    if (parts.contains("") || parts.contains(".") || parts.contains("..")) {
      throw CommandException.refused(
          "%s: the alias \"%s\" is not a name inside the task's working folder. Use a relative name without . or .. in its path."
              .formatted(flag, alias));
    }
    if (RESERVED.contains(parts.get(0))) {
      throw CommandException.refused(
          "%s: the name %s is taken in the task's working folder. Choose another with PATH#ALIAS."
              .formatted(flag, parts.get(0)));
    }
  }

  /**
   * Refuses a file that YARN would fail to put in place beside {@code others}, or would put in
   * place wrongly.
   */
  void check(List<LocalizedFile> others) {
    Path path = source.getPath();
    if (source.isDirectory() && !flag.equals(Options.FILES.flag())) {
      throw refusal("is a folder. Name its files, or ship it with --files");
    }
    if (isLocal() && !localFile().canRead()) {
      throw refusal("cannot be read. Check its permissions");
    }

    for (LocalizedFile other : others) {
      if (other.covers(name) || covers(other.name())) {
        throw refusal(
            "and %s would both take the name %s. Rename one, or give it another alias"
                .formatted(other.source().getPath(), other.name()));
      }
    }
    if (archive) {
      Optional<String> ending = archiveEnding(path);
      if (ending.isEmpty()) {
        throw refusal("is of no kind that YARN unpacks. Use .tar.gz, .tgz, .tar, .zip or .jar");
      }
      if (ending.get().equals(".zip") && isLocal()) {
        checkNoLinks();
      }
    }
  }

  // The builder that replaces ZipFile's constructor is missing from Hadoop 3.3's Commons Compress,
  // and isUnixSymlink is missing from Hadoop 3.1's.
  @SuppressWarnings("deprecation")
  private void checkNoLinks() {
    try (ZipFile zip = new ZipFile(localFile())) {
      for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
        if ((entry.getUnixMode() & FILE_TYPE_BITS) == UnixStat.LINK_FLAG) {
          throw refusal(
              "holds the symbolic link %s, which YARN would unpack as a text file. Pack it as .tar.gz"
                  .formatted(entry.getName()));
        }
      }
    } catch (IOException e) {
      throw refusal("is not a zip file that can be read. Pack it again");
    }
  }

  private CommandException refusal(String problem) {
    return CommandException.refused("%s: %s %s.".formatted(flag, source.getPath(), problem));
  }
}
