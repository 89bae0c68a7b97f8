package io.weft.client;

import com.google.common.base.Splitter;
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
final class ParcelCheck {
  /** The NodeManager writes names into a shell script: a file's in quotes, a folder's without. */
  private static final int FILE_TYPE_BITS = 0170000;

  private static final Pattern SAFE_NAME = Pattern.compile("([\\w.+=@,-]+/)*[\\w.+=@,~() -]+");

  private static final Set<String> RESERVED =
      Set.of(
          JobFiles.FOLDER,
          "tmp",
          "container_tokens",
          "launch_container.sh",
          "default_container_executor.sh",
          "default_container_executor_session.sh");

  private ParcelCheck() {}

  /** Checks a name that the user chose for the working folder. */
  static void checkAlias(String flag, String alias) {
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

  static void check(Parcel parcel, List<Parcel> others) throws IOException {
    Path source = parcel.source().getPath();
    if (parcel.source().isDirectory()) {
      throw refusal(parcel, "is a folder. Name its files, or pack it and use --archives");
    }
    if (parcel.isLocal() && !parcel.localFile().canRead()) {
      throw refusal(parcel, "cannot be read. Check its permissions");
    }
    checkSafe(parcel, parcel.name());
    if (!parcel.isLocal()) {
      checkSafe(parcel, source.getName());
    }
    for (Parcel other : others) {
      if (other.covers(parcel.name()) || parcel.covers(other.name())) {
        throw refusal(
            parcel,
            "and %s would both take the name %s. Rename one, or give it another alias"
                .formatted(other.source().getPath(), other.name()));
      }
    }
    if (parcel.archive()) {
      Optional<String> ending = Parcel.archiveEnding(source);
      if (ending.isEmpty()) {
        throw refusal(
            parcel, "is of no kind that YARN unpacks. Use .tar.gz, .tgz, .tar, .zip or .jar");
      }
      if (ending.get().equals(".zip") && parcel.isLocal()) {
        checkNoLinks(parcel);
      }
    }
  }

  private static void checkSafe(Parcel parcel, String name) {
    if (!SAFE_NAME.matcher(name).matches()) {
      throw refusal(
          parcel,
          "would have the name \"%s\", which is not safe in YARN's launch script. Use letters, digits and . _ - +"
              .formatted(name));
    }
  }

  // The builder that replaces this constructor is newer than Hadoop 3.3's Commons Compress, and
  // isUnixSymlink than Hadoop 3.1's.
  @SuppressWarnings("deprecation")
  private static void checkNoLinks(Parcel parcel) {
    try (ZipFile zip = new ZipFile(parcel.localFile())) {
      for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
        if ((entry.getUnixMode() & FILE_TYPE_BITS) == UnixStat.LINK_FLAG) {
          throw refusal(
              parcel,
              "holds the symbolic link %s, which YARN would unpack as a text file. Pack it as .tar.gz"
                  .formatted(entry.getName()));
        }
      }
    } catch (IOException e) {
      throw refusal(parcel, "is not a zip file that can be read. Pack it again");
    }
  }

  private static CommandException refusal(Parcel parcel, String problem) {
    return CommandException.refused(
        "%s: %s %s.".formatted(parcel.flag(), parcel.source().getPath(), problem));
  }
}
