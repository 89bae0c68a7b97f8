package io.weft.client;

import io.weft.core.Words;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.data.BadInputException;
import io.weft.data.InputPlan;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The rows that {@code --input} or {@code --validation} names.
 *
 * @param paths files, folders and globs, fully qualified
 */
record Input(String flag, List<Path> paths, InputPlan plan) {
  private static final Pattern TABULAR =
      Pattern.compile(
          ".*\\.(csv|tsv|parquet)(\\.(gz|bz2|deflate|lz4|snappy|zst))?", Pattern.CASE_INSENSITIVE);

  static Input list(Invocation invocation, Option<List<String>> option, int lanes)
      throws IOException {
    List<Path> paths =
        invocation.settings().get(option).stream()
            .map(text -> invocation.qualify(option.flag(), text))
            .toList();
    InputPlan plan;
    try {
      plan = InputPlan.list(invocation.conf(), paths, lanes);
    } catch (BadInputException e) {
      throw CommandException.refused(option.flag() + ": " + e.getMessage());
    }
    if (invocation.settings().find(Options.FORMAT).isEmpty()) {
      for (Path path : paths) {
        FileSystem fs = path.getFileSystem(invocation.conf());
        FileStatus[] matches =
            fs.exists(path) ? new FileStatus[] {fs.getFileStatus(path)} : fs.globStatus(path);
        checkNames(option.flag(), fs, matches);
      }
    }
    return new Input(option.flag(), paths, plan);
  }

  String fingerprint() {
    return paths.isEmpty()
        ? "none"
        : "%s of %s (%s)"
            .formatted(
                Words.count(plan.fileCount(), "file"),
                Words.count(plan.bytes(), "byte"),
                plan.fingerprint());
  }

  /** The path that would take in the folder's files, if one would. */
  Optional<Path> covering(Path folder) {
    return paths.stream().filter(path -> covers(path, folder)).findFirst();
  }

  private static boolean covers(@Nullable Path glob, @Nullable Path folder) {
    if (glob == null || folder == null) {
      return false;
    }
    if (folder.depth() > glob.depth()) {
      return covers(glob, folder.getParent());
    }
    return glob.equals(folder)
        || (glob.depth() == folder.depth()
            && matchesName(glob, folder)
            && covers(glob.getParent(), folder.getParent()));
  }

  private static boolean matchesName(Path glob, Path folder) {
    try {
      return glob.getName().equals(folder.getName())
          || new GlobFilter(glob.getName()).accept(folder);
    } catch (IOException notAPattern) {
      return false;
    }
  }

  private static void checkNames(String flag, FileSystem fs, FileStatus[] entries)
      throws IOException {
    for (FileStatus entry : entries) {
      Path path = entry.getPath();
      if (path.getName().startsWith("_") || path.getName().startsWith(".")) {
        continue;
      }
      if (entry.isDirectory()) {
        checkNames(flag, fs, fs.listStatus(path));
      } else if (entry.getLen() > 0 && TABULAR.matcher(path.getName()).matches()) {
        throw CommandException.refused(
            "%s: by its name %s is not LibSVM, the only format that this version reads. Convert it or, if it is LibSVM after all, add --format libsvm."
                .formatted(flag, path));
      }
    }
  }
}
