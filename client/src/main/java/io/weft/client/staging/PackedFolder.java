package io.weft.client.staging;

import com.google.common.io.MoreFiles;
import io.weft.client.cli.CommandException;
import io.weft.core.HumanReadable;
import io.weft.core.settings.Options;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.LocalDateTime;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * A folder of {@code --files}, as one zip file whose bytes depend only on the names and contents in
 * it. Symbolic links are followed.
 *
 * @param entries the files and subfolders, by their paths in it. A folder's ends in a slash
 */
record PackedFolder(FileSystem fs, SortedMap<String, FileStatus> entries) {
  // Each container unpacks a copy of its own, whereas a node's containers share an archive.
  private static final int MOST_ENTRIES = 20_000;
  private static final long MOST_BYTES = 1L << 30;

  /** These change although the program has not. */
  private static final Set<String> LEFT_OUT = Set.of(".git", "__pycache__");

  private static final LocalDateTime FIXED_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

  /** Refuses a folder that is too large. */
  static PackedFolder list(Configuration conf, Path folder) throws IOException {
    FileSystem any = folder.getFileSystem(conf);
    // The checksummed local file system would hide files named *.crc, and check others by them.
    FileSystem fs = any instanceof LocalFileSystem local ? local.getRaw() : any;
    SortedMap<String, FileStatus> entries = new TreeMap<>();
    Deque<Map.Entry<String, Path>> unlisted = new ArrayDeque<>(List.of(Map.entry("", folder)));
    long bytes = 0;
    while (!unlisted.isEmpty()) {
      Map.Entry<String, Path> next = unlisted.remove();
      Set<String> leftOut =
          fs instanceof RawLocalFileSystem local
              ? leftOutOf(local.pathToFile(next.getValue()))
              : LEFT_OUT;
      for (FileStatus entry :
          fs.listStatus(next.getValue(), path -> !leftOut.contains(path.getName()))) {
        String name = next.getKey() + entry.getPath().getName() + (entry.isDirectory() ? "/" : "");
        entries.put(name, entry);
        if (entry.isDirectory()) {
          unlisted.add(Map.entry(name, entry.getPath()));
        } else {
          bytes += entry.getLen();
        }
      }
      if (entries.size() > MOST_ENTRIES || bytes > MOST_BYTES) {
        throw CommandException.refused(
            "--files: %s holds more than %s or %s. Pack it and use --archives, or ship less of it."
                .formatted(
                    folder,
                    HumanReadable.count(MOST_ENTRIES, "file"),
                    HumanReadable.size(MOST_BYTES)));
      }
    }
    return new PackedFolder(fs, entries);
  }

  /**
   * Sockets and pipes are left out too. Refuses a name that Java cannot decode, since Hadoop would
   * pass over that file in silence.
   */
  private static Set<String> leftOutOf(File folder) throws IOException {
    Set<String> names = new HashSet<>(LEFT_OUT);
    for (java.nio.file.Path entry : MoreFiles.listFiles(folder.toPath())) {
      if (entry.toString().contains("\ufffd")) {
        throw LocalizedFile.undecodable(Options.FILES.flag(), entry.toString());
      } else if (!Files.isRegularFile(entry) && !Files.isDirectory(entry)) {
        names.add(String.valueOf(entry.getFileName()));
      }
    }
    return names;
  }

  void writeTo(OutputStream out) throws IOException {
    ZipOutputStream zip = new ZipOutputStream(out);
    zip.setLevel(Deflater.NO_COMPRESSION);
    for (Map.Entry<String, FileStatus> entry : entries.entrySet()) {
      ZipEntry packed = new ZipEntry(entry.getKey());
      packed.setTimeLocal(FIXED_TIME);
      zip.putNextEntry(packed);
      if (entry.getValue().isFile()) {
        try (InputStream in = fs.open(entry.getValue().getPath())) {
          in.transferTo(zip);
        }
      }
    }
    zip.finish();
  }
}
