package io.weft.core.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.core.Json;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** A small file of JSON on a Hadoop file system. */
public final class JsonFile {
  private JsonFile() {}

  /** Empty if it is not there. */
  public static <T> Optional<T> read(Configuration conf, Path file, Class<T> type)
      throws IOException {
    try (InputStream in = file.getFileSystem(conf).open(file)) {
      return Optional.of(Json.read(new String(in.readAllBytes(), UTF_8), type));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }
}
