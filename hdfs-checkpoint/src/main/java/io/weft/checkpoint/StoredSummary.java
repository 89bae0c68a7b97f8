package io.weft.checkpoint;

import com.google.common.base.Strings;
import com.google.gson.JsonParseException;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JsonFile;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * An ended job's summary, as found in its output folder.
 *
 * @param folder where it lies, with that job's other reports
 */
public record StoredSummary(Path folder, Summary summary) {
  /** A summary that says SUCCEEDED counts only beside {@code _SUCCESS}, which is written last. */
  public static Optional<StoredSummary> find(Configuration conf, Path output, String application)
      throws IOException {
    for (Path folder : List.of(output, new Path(output, JobFiles.UNFINISHED))) {
      // Looked at first, so that a later job's _SUCCESS is not credited to an older summary.
      boolean complete = folder.getFileSystem(conf).exists(new Path(folder, JobFiles.SUCCESS));
      Optional<Summary> summary =
          parse(conf, folder)
              .filter(found -> found.application().equals(application))
              .filter(found -> complete || found.state() != JobState.SUCCEEDED);
      if (summary.isPresent()) {
        return Optional.of(new StoredSummary(folder, summary.get()));
      }
    }
    return Optional.empty();
  }

  /** Empty if the folder has no summary, or has a file of that name which is not one of Weft's. */
  static Optional<Summary> parse(Configuration conf, Path folder) throws IOException {
    try {
      return JsonFile.read(conf, new Path(folder, JobFiles.SUMMARY), Summary.class)
          .filter(found -> Strings.nullToEmpty(found.application()).startsWith("application_"));
    } catch (JsonParseException e) {
      return Optional.empty();
    }
  }
}
