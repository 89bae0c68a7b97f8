package io.weft.container.checkpoint;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Multimap;
import com.google.common.io.ByteStreams;
import com.google.common.io.MoreFiles;
import io.weft.core.HumanReadable;
import io.weft.core.control.Assignment;
import io.weft.core.control.TaskState;
import io.weft.core.storage.StoredFile;
import io.weft.core.task.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** Carries a program's files to and from the job's folders. Every call blocks. */
public record CheckpointTransfer(Disk disk, Runnable onProgress) {
  /** Their names pass through the master. */
  private static final int MOST_FILES = 10_000;

  /** Uploads one rank's step as one zip file. The program may remove or replace it meanwhile. */
  public StoredFile uploadStep(Path step, int rank, String folder) throws IOException {
    Path held = Files.createTempDirectory(requireNonNull(step.getParent()).getParent(), "held-");
    try {
      hold(step, held);
      return disk.write(folder, partOf(rank), out -> zip(held, out));
    } finally {
      RunFolder.remove(held);
    }
  }

  /**
   * Unpacks every rank's files into one folder. Where two have one name, {@code rank}'s own wins.
   */
  public void restore(String checkpoint, int rank, Path into) throws IOException {
    Files.createDirectories(into);
    disk.read(checkpoint, name -> !name.equals(partOf(rank)), in -> unpack(in, into));
    disk.read(checkpoint, partOf(rank)::equals, in -> unpack(in, into));
  }

  /**
   * Copies the files of a program's output, as parts whose names start with {@code prefix}.
   *
   * @param files each with its name in the result
   * @param folderFiles those of them that are of {@code --checkpoint-folder}
   */
  public TaskState.Transferred uploadOutput(
      Multimap<String, Path> files,
      List<String> folderFiles,
      String prefix,
      Assignment.Transfer transfer)
      throws IOException {
    List<StoredFile> parts = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (Map.Entry<String, Path> file : files.entries()) {
      parts.add(upload(file.getValue(), transfer.folder(), prefix + "-" + parts.size()));
      // HDFS allows no colon in a name.
      names.add(file.getKey().replace(':', '_'));
    }
    return new TaskState.Transferred(transfer.id(), parts, names, folderFiles, List.of(), null);
  }

  /**
   * The files in a folder of output, by their names in it after {@code prefix}. It may be absent.
   */
  public static Map<String, Path> outputIn(Path folder, String prefix) throws IOException {
    Map<String, Path> files = new TreeMap<>();
    for (Path file : Files.isDirectory(folder) ? filesIn(folder) : List.<Path>of()) {
      files.put(prefix + nameOf(file, folder), file);
    }
    checkCount("The program's output", files.size());
    return files;
  }

  StoredFile upload(Path file, String folder, String part) throws IOException {
    return disk.write(folder, part, out -> copy(file, out));
  }

  void download(InputStream in, Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      copyWithProgress(in, out);
    }
  }

  static void checkCount(String what, int files) throws IOException {
    if (files > MOST_FILES) {
      throw new IOException(
          "%s has more than %s. Keep fewer, or pack them into an archive."
              .formatted(what, HumanReadable.count(MOST_FILES, "file")));
    }
  }

  /** Makes the folder for a checkpoint's file, and returns the file's path. */
  static Path prepare(Path into, String name) throws IOException {
    Path file = into.resolve(name).normalize();
    if (!file.startsWith(into)) {
      throw new IOException("A checkpoint names a file outside its folder: " + name);
    }
    MoreFiles.createParentDirectories(file);
    return file;
  }

  /** Links the step's files into another folder, where they outlast the step. */
  private static void hold(Path step, Path held) throws IOException {
    FileTime done = Files.getLastModifiedTime(step.resolve(RunFolder.DONE));
    for (Path file : filesIn(step)) {
      Path link = held.resolve(step.relativize(file));
      Files.createDirectories(link.getParent());
      if (Files.isSymbolicLink(file)) {
        Files.copy(file, link);
      } else {
        Files.createLink(link, file);
      }
    }
    requireUnchanged(step.resolve(RunFolder.DONE), done);
  }

  @SuppressWarnings(
      "deprecation") // Hadoop 3.3 has a Commons IO without CloseShieldOutputStream.wrap.
  private void zip(Path held, OutputStream out) throws IOException {
    Map<Path, FileTime> files = new TreeMap<>();
    for (Path file : filesIn(held)) {
      files.put(file, Files.getLastModifiedTime(file));
    }
    try (ZipOutputStream zip = new ZipOutputStream(new CloseShieldOutputStream(out))) {
      // Weights hardly shrink, and the time would hold the next checkpoint up.
      zip.setLevel(Deflater.NO_COMPRESSION);
      for (Path file : files.keySet()) {
        zip.putNextEntry(new ZipEntry(nameOf(file, held)));
        copy(file, zip);
      }
    }
    for (Map.Entry<Path, FileTime> file : files.entrySet()) {
      requireUnchanged(file.getKey(), file.getValue());
    }
  }

  private static void requireUnchanged(Path file, FileTime modified) throws IOException {
    if (!Files.getLastModifiedTime(file).equals(modified)) {
      throw new IOException(
          file.getFileName() + " was written again while its step was being copied");
    }
  }

  /**
   * The file's name within the folder. Refuses one that Java could not decode, since it would be
   * stored under another name.
   */
  static String nameOf(Path file, Path folder) throws IOException {
    String name = folder.relativize(file).toString();
    if (name.contains("\ufffd")) {
      throw new IOException(
          "the file name " + name + " is not UTF-8, or this node lacks the C.UTF-8 locale");
    }
    return name;
  }

  private void unpack(InputStream in, Path into) throws IOException {
    ZipInputStream zip = new ZipInputStream(in);
    for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
      download(zip, prepare(into, entry.getName()));
    }
  }

  private void copy(Path file, OutputStream out) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      copyWithProgress(in, out);
    }
  }

  private void copyWithProgress(InputStream in, OutputStream out) throws IOException {
    while (ByteStreams.copy(ByteStreams.limit(in, 1 << 20), out) > 0) {
      onProgress.run();
    }
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      return all.filter(Files::isRegularFile)
          .filter(file -> !file.equals(folder.resolve(RunFolder.DONE)))
          .sorted()
          .toList();
    } catch (UncheckedIOException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static String partOf(int rank) {
    return "rank-" + rank + ".zip";
  }
}
