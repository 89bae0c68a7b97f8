package io.weft.checkpoint;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Says which job an output or checkpoint folder belongs to, so that another does not resume from it
 * by mistake.
 *
 * @param application YARN's id of the application that last claimed the folder
 * @param fingerprint the settings and input of that job
 * @param checkpoints that job's checkpoint folder; null if the stored file does not name one
 * @param retention what that job does with the checkpoints that it finds
 */
public record FolderOwner(
    String application,
    Map<String, String> fingerprint,
    @Nullable String checkpoints,
    Retention retention) {
  public static final String FILE = "_weft-job.json";

  private static final String ABSENT = "not set";

  public FolderOwner {
    requireNonNull(application, "application");
    fingerprint = ImmutableSortedMap.copyOf(fingerprint);
    retention = Objects.requireNonNullElse(retention, Retention.NONE);
  }

  /** Returns the folder's owner; empty if the folder is absent or names none. */
  public static Optional<FolderOwner> read(Configuration conf, Path dir) throws IOException {
    return JobRecordFile.read(conf, new Path(dir, FILE), FolderOwner.class);
  }

  /** The same, but empty too if the folder is another application's. */
  public static Optional<FolderOwner> readClaimOf(String application, Configuration conf, Path dir)
      throws IOException {
    return read(conf, dir).filter(owner -> owner.application().equals(application));
  }

  /** Claims the folder, creating it if needed. A reader never sees half a file. */
  public void write(Configuration conf, Path dir) throws IOException {
    JobRecordFile.replace(conf, new Path(dir, FILE), this, fingerprint);
  }

  /** Returns a line such as {@code --seed was 1, is 2} for each key that differs, in key order. */
  public static List<String> differences(Map<String, String> was, Map<String, String> is) {
    return Sets.union(was.keySet(), is.keySet()).stream()
        .sorted()
        .filter(key -> !Objects.equals(was.get(key), is.get(key)))
        .map(
            key ->
                key
                    + " was "
                    + was.getOrDefault(key, ABSENT)
                    + ", is "
                    + is.getOrDefault(key, ABSENT))
        .toList();
  }
}
