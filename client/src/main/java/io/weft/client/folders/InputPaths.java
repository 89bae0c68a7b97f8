package io.weft.client.folders;

import com.google.common.base.Strings;
import io.weft.checkpoint.Folders;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.CommandException;
import io.weft.core.HumanReadable;
import io.weft.core.settings.Option;
import io.weft.data.file.BadInputException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.jspecify.annotations.Nullable;

/**
 * The files, folders and globs that an option such as {@code --input} names.
 *
 * @param paths fully qualified
 */
public record InputPaths(String flag, List<Path> paths) {
  public static InputPaths of(ClientConfig config, Option<List<String>> option) {
    return new InputPaths(
        option.flag(),
        config.settings().get(option).stream()
            .map(text -> config.qualify(option.flag(), text))
            .toList());
  }

  public String fingerprint(int files, long bytes, String hash) {
    return paths.isEmpty()
        ? "none"
        : "%s of %s (%s)"
            .formatted(
                HumanReadable.count(files, "file"), HumanReadable.count(bytes, "byte"), hash);
  }

  public CommandException refusal(BadInputException e) {
    return CommandException.refused(flag + ": " + e.getMessage());
  }

  /** The one of these paths that names the folder or a folder above it, if any does. */
  Optional<Path> covering(Configuration conf, Path folder) throws IOException {
    Path canonical = canonical(conf, folder);
    for (Path path : paths) {
      if (covers(canonical(conf, path), canonical)) {
        return Optional.of(path);
      }
    }
    return Optional.empty();
  }

  /**
   * The first of {@code places} that these paths name, or name something inside of, if there is
   * one.
   */
  public Optional<Path> overlapping(Configuration conf, List<Path> places) throws IOException {
    List<Path> globs = new ArrayList<>();
    for (Path path : paths) {
      globs.add(canonical(conf, path));
    }
    for (Path place : places) {
      Path canonical = canonical(conf, place);
      if (globs.stream().anyMatch(glob -> covers(ancestorAt(canonical.depth(), glob), canonical))) {
        return Optional.of(place);
      }
    }
    return Optional.empty();
  }

  /** One spelling for each place, whatever mounts, links and default ports lead there. */
  private static Path canonical(Configuration conf, Path path) throws IOException {
    Path resolved = Folders.resolve(conf, path);
    FileSystem fs = resolved.getFileSystem(conf);
    if (fs instanceof LocalFileSystem local) {
      return new Path("file", null, local.pathToFile(resolved).getCanonicalPath());
    }
    URI uri = resolved.toUri();
    String service =
        fs instanceof DistributedFileSystem ? fs.getCanonicalServiceName() : uri.getAuthority();
    return new Path(uri.getScheme(), Strings.nullToEmpty(service).replace(':', '-'), uri.getPath());
  }

  private static Path ancestorAt(int depth, Path path) {
    return path.depth() > depth ? ancestorAt(depth, path.getParent()) : path;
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
