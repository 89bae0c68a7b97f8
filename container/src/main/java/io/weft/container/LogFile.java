package io.weft.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What has been appended to a task's standard output or error from some point on.
 *
 * @param start the file's length at that point
 */
record LogFile(Path path, long start) {
  static LogFile whole(String name) {
    return new LogFile(TaskCommand.logFolder().resolve(name), 0);
  }

  LogFile fromNow() {
    return new LogFile(path, path.toFile().length());
  }

  ProcessBuilder.Redirect appending() {
    return ProcessBuilder.Redirect.appendTo(path.toFile());
  }

  /** At most the last {@code bytes}. */
  String tail(int bytes) {
    try (InputStream in = Files.newInputStream(path)) {
      in.skipNBytes(Math.max(start, Files.size(path) - bytes));
      return new String(in.readNBytes(bytes), UTF_8);
    } catch (IOException e) {
      return "(" + path + " cannot be read: " + e + ")";
    }
  }
}
