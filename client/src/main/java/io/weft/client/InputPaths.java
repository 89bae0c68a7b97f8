package io.weft.client;

import io.weft.core.Words;
import io.weft.core.settings.Option;
import io.weft.data.BadInputException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The files, folders and globs that {@code --input} or {@code --validation} names.
 *
 * @param paths fully qualified
 */
record InputPaths(String flag, List<Path> paths) {
  static InputPaths of(Invocation invocation, Option<List<String>> option) {
    return new InputPaths(
        option.flag(),
        invocation.settings().get(option).stream()
            .map(text -> invocation.qualify(option.flag(), text))
            .toList());
  }

  String fingerprint(int files, long bytes, String hash) {
    return paths.isEmpty()
        ? "none"
        : "%s of %s (%s)".formatted(Words.count(files, "file"), Words.count(bytes, "byte"), hash);
  }

  CommandException refusal(BadInputException e) {
    return CommandException.refused(flag + ": " + e.getMessage());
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
}
