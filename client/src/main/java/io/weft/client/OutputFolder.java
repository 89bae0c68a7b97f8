package io.weft.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import io.weft.checkpoint.FolderOwner;
import io.weft.core.Json;
import io.weft.core.job.JobFiles;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.LastLogs;
import io.weft.core.status.Summary;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** What one application left in an output folder. Files of any other application are ignored. */
record OutputFolder(Configuration conf, Path path, String application) {
  /** A summary that says SUCCEEDED counts only beside {@code _SUCCESS}, which is written last. */
  Optional<Summary> summary() throws IOException {
    // Looked at first, so that a mark written later is not taken to vouch for an older summary.
    boolean complete = path.getFileSystem(conf).exists(new Path(path, JobFiles.SUCCESS));
    return text(JobFiles.SUMMARY)
        .flatMap(text -> parse(text, Summary.class))
        .filter(summary -> application.equals(summary.application()))
        .filter(summary -> complete || summary.state() != JobState.SUCCEEDED);
  }

  Optional<JobStatus> lastStatus() throws IOException {
    return text(JobFiles.LAST_STATUS)
        .flatMap(text -> parse(text, JobStatus.class))
        .filter(status -> application.equals(status.application()));
  }

  /** The end of each task's log, by task. */
  Map<String, String> lastLogs() throws IOException {
    return text(JobFiles.LAST_LOGS)
        .flatMap(text -> parse(text, LastLogs.class))
        .filter(logs -> application.equals(logs.application()))
        .map(LastLogs::tasks)
        .orElse(Map.of());
  }

  /** Events name no application, so the status that was written with them answers for them. */
  List<JobEvent> events() throws IOException {
    if (lastStatus().isEmpty()) {
      return List.of();
    }
    return text(JobFiles.EVENTS).stream()
        .flatMap(String::lines)
        .flatMap(line -> parse(line, JobEvent.class).stream())
        .toList();
  }

  Path report() {
    return new Path(path, JobFiles.REPORT);
  }

  /** A line for the user of a job that has succeeded. */
  String whereTheProductIs() {
    Path predictions = new Path(path, JobFiles.PREDICTIONS);
    try {
      return path.getFileSystem(conf).exists(predictions)
          ? "Predictions: " + predictions
          : "Model: " + new Path(path, JobFiles.MODEL);
    } catch (IOException e) {
      return "Output: " + path;
    }
  }

  boolean isOwned() throws IOException {
    return FolderOwner.read(conf, path)
        .filter(owner -> owner.application().equals(application))
        .isPresent();
  }

  /** Leaves the summary of a job that did not succeed and whose master wrote none. */
  void maybeWrite(Summary summary) throws IOException {
    if (!isOwned()) {
      return;
    }
    // No fence here: taking the folder over could shut out the master of a job submitted just now.
    FileSystem fs = path.getFileSystem(conf);
    if (fs instanceof LocalFileSystem local) {
      // A .crc file would outlive the next master's summary, and make that one unreadable.
      fs = local.getRaw();
    }
    fs.delete(new Path(path, JobFiles.SUCCESS), false);
    try (OutputStream out = fs.create(new Path(path, JobFiles.SUMMARY))) {
      out.write((Json.pretty(summary) + "\n").getBytes(UTF_8));
    }
  }

  private Optional<String> text(String name) throws IOException {
    try (InputStream in = path.getFileSystem(conf).open(new Path(path, name))) {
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
