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
import io.weft.core.status.Summary;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** What one application left in an output folder. Files of any other application are ignored. */
public record OutputFolder(Configuration conf, Path path, String application) {
  public Optional<Summary> summary() throws IOException {
    return StoredSummary.find(conf, path, application).map(StoredSummary::summary);
  }

  public Optional<JobStatus> lastStatus() throws IOException {
    return text(JobFiles.LAST_STATUS)
        .flatMap(text -> parse(text, JobStatus.class))
        .filter(status -> application.equals(status.application()));
  }

  /** The end of each task's log, by task. */
  public Map<String, String> lastLogs() throws IOException {
    return text(JobFiles.LAST_LOGS)
        .flatMap(text -> parse(text, LastLogs.class))
        .filter(logs -> application.equals(logs.application()))
        .map(LastLogs::tasks)
        .orElse(Map.of());
  }

  /** Events name no application, so the status that was written with them answers for them. */
  public List<JobEvent> events() throws IOException {
    if (lastStatus().isEmpty()) {
      return List.of();
    }
    return text(JobFiles.EVENTS).stream()
        .flatMap(String::lines)
        .flatMap(line -> parse(line, JobEvent.class).stream())
        .toList();
  }

  public Path report() {
    return new Path(path, JobFiles.REPORT);
  }

  /** A line for the user of a job that has succeeded. */
  public String whereTheProductIs() {
    try {
      return OutputRecord.read(conf, path).names().contains(JobFiles.PREDICTIONS)
          ? "Predictions: " + new Path(path, JobFiles.PREDICTIONS)
          : "Model: " + new Path(path, JobFiles.MODEL);
    } catch (IOException e) {
      return "Output: " + path;
    }
  }

  /** The folder's mark, if it still names this application. */
  public Optional<FolderOwner> mark() throws IOException {
    return FolderOwner.readClaimOf(application, conf, path);
  }

  private Optional<String> text(String name) throws IOException {
    Path reports =
        StoredSummary.find(conf, path, application).map(StoredSummary::folder).orElse(path);
    try (InputStream in = path.getFileSystem(conf).open(new Path(reports, name))) {
      return Optional.of(new String(in.readAllBytes(), UTF_8));
    } catch (FileNotFoundException e) {
      return Optional.empty();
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
