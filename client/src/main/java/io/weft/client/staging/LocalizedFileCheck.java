package io.weft.client.staging;

import com.google.common.base.Splitter;
import io.weft.client.cli.CommandException;
import io.weft.core.job.JobFiles;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.hadoop.fs.Path;

/** Refuses a file that YARN would fail to put in place, or would put in place wrongly. */
public final class LocalizedFileCheck {
  private static final int FILE_TYPE_BITS = 0170000;

  /** The NodeManager writes names into a shell script: a file's in quotes, a folder's without. */
  private static final Pattern SAFE_NAME = Pattern.compile("([\\w.+=@,-]+/)*[\\w.+=@,~() -]+");

  private static final Set<String> RESERVED =
      Set.of(
          JobFiles.FOLDER,
          "tmp",
          "container_tokens",
          "launch_container.sh",
          "default_container_executor.sh",
          "default_container_executor_session.sh");

  private LocalizedFileCheck() {}

  /** Checks a name that the user chose for the working folder. */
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

  static void check(LocalizedFile file, List<LocalizedFile> others) {
    Path source = file.source().getPath();
    if (file.source().isDirectory()) {
      throw refusal(file, "is a folder. Name its files, or pack it and use --archives");
    }
    if (file.isLocal() && !file.localFile().canRead()) {
      throw refusal(file, "cannot be read. Check its permissions");
    }
    checkSafe(file, file.name());
    if (!file.isLocal()) {
      checkSafe(file, source.getName());
    }
    for (LocalizedFile other : others) {
      if (other.covers(file.name()) || file.covers(other.name())) {
        throw refusal(
            file,
            "and %s would both take the name %s. Rename one, or give it another alias"
                .formatted(other.source().getPath(), other.name()));
      }
    }
    if (file.archive()) {
      Optional<String> ending = LocalizedFile.archiveEnding(source);
      if (ending.isEmpty()) {
        throw refusal(
            file, "is of no kind that YARN unpacks. Use .tar.gz, .tgz, .tar, .zip or .jar");
      }
      if (ending.get().equals(".zip") && file.isLocal()) {
        checkNoLinks(file);
      }
    }
  }

  private static void checkSafe(LocalizedFile file, String name) {
    if (!SAFE_NAME.matcher(name).matches()) {
      throw refusal(
          file,
          "would have the name \"%s\", which is not safe in YARN's launch script. Use letters, digits and . _ - +"
              .formatted(name));
    }
  }

  // The builder that replaces this constructor is newer than Hadoop 3.3's Commons Compress, and
  // isUnixSymlink than Hadoop 3.1's.
  @SuppressWarnings("deprecation")
  private static void checkNoLinks(LocalizedFile file) {
    try (ZipFile zip = new ZipFile(file.localFile())) {
      for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
        if ((entry.getUnixMode() & FILE_TYPE_BITS) == UnixStat.LINK_FLAG) {
          throw refusal(
              file,
              "holds the symbolic link %s, which YARN would unpack as a text file. Pack it as .tar.gz"
                  .formatted(entry.getName()));
        }
      }
    } catch (IOException e) {
      throw refusal(file, "is not a zip file that can be read. Pack it again");
    }
  }

  private static CommandException refusal(LocalizedFile file, String problem) {
    return CommandException.refused(
        "%s: %s %s.".formatted(file.flag(), file.source().getPath(), problem));
  }
}
