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
import io.weft.core.status.SummarySoFar;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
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
 * @param reports the folder with its reports, also those of a job that runs or was killed
 * @param soFar what its master last wrote, if the job has no summary
 */
public record OutputFolder(
    Configuration conf,
    Path path,
    String application,
    Optional<StoredSummary> stored,
    Path reports,
    Optional<SummarySoFar> soFar) {
  public static OutputFolder open(Configuration conf, Path path, String application)
      throws IOException {
    Optional<StoredSummary> stored = StoredSummary.find(conf, path, application);
    for (Path folder :
        stored.isPresent() ? List.<Path>of() : List.of(path, new Path(path, JobFiles.UNFINISHED))) {
      Optional<SummarySoFar> soFar =
          parse(read(conf, new Path(folder, JobFiles.SUMMARY_SO_FAR)), SummarySoFar.class)
              .filter(found -> application.equals(found.summary().application()));
      if (soFar.isPresent()) {
        return new OutputFolder(conf, path, application, stored, folder, soFar);
      }
    }
    return new OutputFolder(
        conf,
        path,
        application,
        stored,
        stored.map(StoredSummary::folder).orElse(path),
        Optional.empty());
  }

  /** The summary of a job whose master wrote none. {@code end} has what YARN knows. */
  public Summary summaryFrom(Summary end) {
    return soFar.map(last -> last.endedAs(end)).orElse(end);
  }

  /** The texts, by name, of the reports that such a job is to leave. */
  Map<String, String> reportsFrom(Summary end) throws IOException {
    Summary summary = summaryFrom(end);
    Map<String, String> texts =
        new HashMap<>(Map.of(JobFiles.SUMMARY, Json.pretty(summary) + "\n"));
    Optional<JobStatus> last = soFar.isPresent() ? lastStatus() : Optional.empty();
    if (last.isPresent()) {
      texts.put(
          JobFiles.LAST_STATUS,
          Json.pretty(last.get().withoutMaster(summary.state(), summary.diagnostics())) + "\n");
      texts.put(JobFiles.REPORT, SummarySoFar.reportWithEnd(read(JobFiles.REPORT), summary));
      texts.put(JobFiles.LAST_LOGS, read(JobFiles.LAST_LOGS));
      texts.put(
          JobFiles.EVENTS,
          read(JobFiles.EVENTS)
              + Json.write(
                  new JobEvent(
                      System.currentTimeMillis(),
                      JobEvent.Type.END,
                      null,
                      last.get().step(),
                      end.diagnostics()))
              + "\n");
    }
    return texts;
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
      OutputRecord record = OutputRecord.read(conf, path);
      Set<String> names = record.names();
      // A program that left nothing has an empty folder in place of a model.
      if (names.contains(JobFiles.EVALUATION) || record.files().containsKey(JobFiles.MODEL + "/")) {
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
    return read(conf, new Path(reports, name));
  }

  private static String read(Configuration conf, Path file) throws IOException {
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
