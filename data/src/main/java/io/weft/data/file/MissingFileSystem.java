package io.weft.data.file;

import com.google.common.base.Throwables;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.UnsupportedFileSystemException;

/** Recognizes the failure to open a file system whose jars are not on the class path. */
public final class MissingFileSystem {
  private MissingFileSystem() {}

  /** What is missing, in words that go inside a sentence. Empty for any other failure. */
  public static Optional<String> describe(Throwable failure) {
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof UnsupportedFileSystemException) {
        return Optional.of("Hadoop knows no such file system (" + cause.getMessage() + ")");
      }
      if ((cause instanceof ClassNotFoundException || cause instanceof NoClassDefFoundError)
          && aroseInFileSystem(cause)) {
        return Optional.of("its file system lacks a class (" + cause.getMessage() + ")");
      }
    }
    return Optional.empty();
  }

  private static boolean aroseInFileSystem(Throwable failure) {
    return Stream.of(failure.getStackTrace())
        .anyMatch(frame -> frame.getClassName().equals(FileSystem.class.getName()));
  }
}
