package io.weft.data.file;

import com.google.common.base.Splitter;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.Path;

/** Turns the user's files, folders and globs into a sorted list of files. For one thread. */
public final class Listing {
  private final Configuration conf;
  private final Codecs codecs;
  private final SortedMap<String, InputFile> found = new TreeMap<>();

  private final Set<Path> checkedFolders = new HashSet<>();

  private Listing(Configuration conf) {
    this.conf = conf;
    this.codecs = new Codecs(conf);
  }

  public static List<InputFile> of(Configuration conf, List<Path> paths) throws IOException {
    Listing listing = new Listing(conf);
    for (Path path : paths) {
      listing.addNamed(path);
    }
    return List.copyOf(listing.found.values());
  }

  private void addNamed(Path given) throws IOException {
    FileSystem fs = given.getFileSystem(conf);
    Path path = fs.makeQualified(given);
    FileStatus status;
    try {
      // A name that exists is taken as it is, even if it holds brackets or stars.
      status = fs.getFileStatus(path);
    } catch (FileNotFoundException e) {
      addMatches(fs, path);
      return;
    }
    TableFormats.checkAbove(fs, status, checkedFolders);
    add(fs, status);
  }

  private void addMatches(FileSystem fs, Path glob) throws IOException {
    if (!hasWildcard(glob)) {
      boolean isLocal = "file".equals(glob.toUri().getScheme());
      String hint = isLocal ? "" : " A local file that every node can read is named file:///PATH.";
      throw new BadInputException("The input " + glob + " does not exist. Check the path." + hint);
    }
    FileStatus[] matches = fs.globStatus(glob);
    if (matches == null || matches.length == 0) {
      throw new BadInputException("The input " + glob + " matches no file. Check the pattern.");
    }
    for (FileStatus match : matches) {
      if (!isHiddenMatch(glob, match.getPath())) {
        TableFormats.checkAbove(fs, match, checkedFolders);
        add(fs, match);
      }
    }
  }

  private void add(FileSystem fs, FileStatus status) throws IOException {
    Path path = fs.makeQualified(status.getPath());
    if (status.isDirectory()) {
      FileStatus[] children = fs.listStatus(path);
      TableFormats.checkFolder(fs, path, children);
      for (FileStatus child : children) {
        if (!isHidden(child.getPath().getName())) {
          add(fs, child);
        }
      }
    } else if (status.getLen() > 0) {
      String uri = path.toUri().toString();
      boolean compressed = codecs.isCompressed(path);
      found.put(
          path.toString(),
          new InputFile(uri, status.getLen(), status.getModificationTime(), compressed));
    }
  }

  private static boolean hasWildcard(Path path) throws BadInputException {
    try {
      return new GlobFilter(path.toUri().getPath()).hasPattern();
    } catch (IOException e) {
      throw new BadInputException(
          "The input %s does not exist and is not a valid pattern. Check its brackets and braces."
              .formatted(path),
          e);
    }
  }

  /** Whether a wildcard led to a hidden name, as {@code out/*} leads to {@code _temporary}. */
  private static boolean isHiddenMatch(Path glob, Path match) {
    List<String> asked = Splitter.on('/').splitToList(glob.toUri().getPath());
    List<String> names = Splitter.on('/').splitToList(match.toUri().getPath());
    for (int i = 0; i < names.size(); i++) {
      if (isHidden(names.get(i)) && !(i < asked.size() && isHidden(asked.get(i)))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isHidden(String name) {
    return name.startsWith("_") || name.startsWith(".");
  }
}
