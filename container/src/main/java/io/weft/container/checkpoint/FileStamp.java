package io.weft.container.checkpoint;

import io.weft.core.jvm.ProcFiles;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tells one version of a local file from another.
 *
 * @param key the file's identity, which a rename keeps
 */
record FileStamp(long length, Instant modified, @Nullable Object key) {
  /** Empty unless there is a regular file, or a link to one. */
  static Optional<FileStamp> of(Path file) {
    try {
      return Optional.of(Files.readAttributes(file, BasicFileAttributes.class))
          .filter(BasicFileAttributes::isRegularFile)
          .map(FileStamp::of);
    } catch (IOException absent) {
      return Optional.empty();
    }
  }

  /**
   * The files and symbolic links in a folder, which may be absent or changing. Their names start
   * with the folder's own, {@code name}.
   */
  static SortedMap<String, FileStamp> allIn(Path parent, String name) throws IOException {
    SortedMap<String, FileStamp> files = new TreeMap<>();
    if (Files.isRegularFile(parent.resolve(name))) {
      throw new IOException(name + " is a file. Name it with --checkpoint-file.");
    }
    // The dot leads into the folder even if that is a link.
    Path root = parent.resolve(name).resolve(".");
    Files.walkFileTree(
        root,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            if (!attributes.isOther()) {
              files.put(name + "/" + CheckpointTransfer.nameOf(file, root), of(attributes));
            }
            CheckpointTransfer.checkCount(name, files.size());
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure)
              throws IOException {
            return failure instanceof NoSuchFileException
                ? FileVisitResult.CONTINUE
                : super.visitFileFailed(file, failure);
          }
        });
    return files;
  }

  /** Tells the files that the processes now have open for writing. */
  static Predicate<FileStamp> beingWrittenBy(List<ProcessHandle> processes) {
    Set<Object> keys =
        ProcFiles.writingDescriptors(processes)
            .flatMap(descriptor -> of(descriptor).map(FileStamp::key).stream())
            .collect(Collectors.toSet());
    return file -> keys.contains(file.key);
  }

  private static FileStamp of(BasicFileAttributes attributes) {
    return new FileStamp(
        attributes.size(), attributes.lastModifiedTime().toInstant(), attributes.fileKey());
  }
}
