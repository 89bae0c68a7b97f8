package io.weft.client.folders;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.OutputRecord;
import io.weft.checkpoint.StoredSummary;
import io.weft.core.Json;
import io.weft.core.job.JobFiles;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobStatus;
import io.weft.core.status.LastLogs;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * What one application has left in an output folder. Files of any other application are ignored.
 *
 * @param stored its summary and the folder of its other reports, as they were when this was opened
 */
public record OutputFolder(
    Configuration conf, Path path, String application, Optional<StoredSummary> stored) {
  public static OutputFolder open(Configuration conf, Path path, String application)
      throws IOException {
    return new OutputFolder(conf, path, application, StoredSummary.find(conf, path, application));
  }

  public Optional<JobStatus> lastStatus() throws IOException {
    return parse(read(JobFiles.LAST_STATUS), JobStatus.class)
        .filter(status -> application.equals(status.application()));
  }

  /** The end of each task's log, by task. */
  public Map<String, String> lastLogs() throws IOException {
    return parse(read(JobFiles.LAST_LOGS), LastLogs.class)
        .filter(logs -> application.equals(logs.application()))
        .map(LastLogs::tasks)
        .orElse(Map.of());
  }

  /**
   * The events in the folder. They name no application, so they are known to be this application's
   * only if {@link #lastStatus} is present.
   */
  public List<JobEvent> events() throws IOException {
    return read(JobFiles.EVENTS)
        .lines()
        .flatMap(line -> parse(line, JobEvent.class).stream())
        .toList();
  }

  /** Where the result and the report of a job that has succeeded lie, for its user. */
  public String describeResult() {
    String report = "Report: " + new Path(path, JobFiles.REPORT);
    try {
      Set<String> names = OutputRecord.read(conf, path).names();
      if (names.contains(JobFiles.EVALUATION)) {
        return report;
      }
      return (names.contains(JobFiles.PREDICTIONS)
              ? "Predictions: " + new Path(path, JobFiles.PREDICTIONS)
              : "Model: " + new Path(path, JobFiles.MODEL))
          + "\n"
          + report;
    } catch (IOException e) {
      return "Output: " + path + "\n" + report;
    }
  }

  /** The folder's mark, if it still names this application. */
  public Optional<FolderOwner> mark() throws IOException {
    return FolderOwner.readClaimOf(application, conf, path);
  }

  /** The text of one of the job's report files, or the empty string if it is missing. */
  private String read(String name) throws IOException {
    Path file = new Path(stored.map(StoredSummary::folder).orElse(path), name);
    try (InputStream in = file.getFileSystem(conf).open(file)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (FileNotFoundException e) {
      return "";
    }
  }

  private static <T> Optional<T> parse(String text, Class<T> type) {
    try {
      return Optional.of(Json.read(text, type));
    } catch (JsonParseException e) {
      return Optional.empty();
    }
  }
}
