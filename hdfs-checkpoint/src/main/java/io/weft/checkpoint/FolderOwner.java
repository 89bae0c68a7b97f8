package io.weft.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedMap;
import com.google.gson.JsonParseException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Says which job an output or checkpoint folder belongs to, so that another does not resume from it
 * by mistake.
 *
 * @param application YARN's id of the application that last claimed the folder
 * @param fingerprint the settings and input of that job
 */
public record FolderOwner(String application, Map<String, String> fingerprint) {
  public static final String FILE = "_weft-job.json";

  private static final String ABSENT = "not set";

  public FolderOwner {
    requireNonNull(application, "application");
    fingerprint = ImmutableSortedMap.copyOf(fingerprint);
  }

  /** Returns the folder's owner; empty if the folder is absent or names none. */
  public static Optional<FolderOwner> read(Configuration conf, Path dir) throws IOException {
    StrictFileSystem fs = StrictFileSystem.of(conf, dir);
    Path file = new Path(dir, FILE);
    try {
      return Optional.of(
          JsonFormat.parse(file, new String(fs.read(file), UTF_8), FolderOwner.class));
    } catch (FileNotFoundException e) {
      // The local file system also says "not found" of a file that it may not open.
      if (fs.exists(file)) {
        throw e;
      }
      return Optional.empty();
    } catch (JsonParseException e) {
      throw new IOException(
          file
              + " is unreadable, so the folder's job is unknown. Use another folder, or remove"
              + " this one if no job uses it.",
          e);
    }
  }

  /** Claims the folder, creating it (mode 700) if needed. A reader never sees half a file. */
  public void write(Configuration conf, Path dir) throws IOException {
    StrictFileSystem fs = StrictFileSystem.of(conf, dir);
    fs.makeFolders(dir);
    Path staged = new Path(dir, FILE + "." + UUID.randomUUID());
    try {
      fs.write(staged, (JsonFormat.print(this) + "\n").getBytes(UTF_8));
      fs.replaceFile(staged, new Path(dir, FILE));
    } catch (IOException e) {
      try {
        fs.delete(staged);
      } catch (IOException notDeleted) {
        e.addSuppressed(notDeleted);
      }
      throw e;
    }
  }

  /** Returns a line such as {@code --seed was 1, is 2} for each key that differs, in key order. */
  public List<String> differences(Map<String, String> other) {
    return Stream.concat(fingerprint.keySet().stream(), other.keySet().stream())
        .distinct()
        .sorted()
        .filter(key -> !Objects.equals(fingerprint.get(key), other.get(key)))
        .map(
            key ->
                String.format(
                    "%s was %s, is %s",
                    key, fingerprint.getOrDefault(key, ABSENT), other.getOrDefault(key, ABSENT)))
        .toList();
  }
}
