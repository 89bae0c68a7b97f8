package io.weft.am.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.am.coordinator.Outcome;
import io.weft.am.coordinator.Product;
import io.weft.am.web.Page;
import io.weft.checkpoint.FencedFolder;
import io.weft.core.Json;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.job.JsonFile;
import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import io.weft.core.status.LastLogs;
import io.weft.core.status.Summary;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The job's output folder. Every call blocks. */
final class Results {
  private static final Logger LOG = LoggerFactory.getLogger(Results.class);

  private final String application;
  private final Configuration conf;
  private final FencedFolder folder;
  private boolean hasReport = true;

  /** Shuts every earlier master out of the folder. */
  Results(JobSpec job, Configuration conf, ApplicationAttemptId attempt) throws IOException {
    this.application = job.application();
    this.conf = conf;
    this.folder =
        FencedFolder.takeOver(
            conf, new Path(job.settings().get(Options.OUTPUT)), attempt.toString());
  }

  /** What YARN's diagnostics say of a job: the result or the cause, and where its files are. */
  String diagnostics(Summary summary) {
    String headline =
        summary.state() != JobState.SUCCEEDED
            ? summary.diagnostics()
            : summary.validation() == null
                ? "Succeeded."
                : "Succeeded. Validation: " + Json.write(summary.validation());
    return Diagnostics.of(
        headline + (hasReport ? "\nReport: " + new Path(folder.root(), JobFiles.REPORT) : ""),
        folder.root().toString());
  }

  /** The summary, if a master of this application died between publishing it and telling YARN. */
  Optional<Summary> publishedByEarlierAttempt() throws IOException {
    boolean complete =
        folder.root().getFileSystem(conf).exists(new Path(folder.root(), JobFiles.SUCCESS));
    return JsonFile.read(conf, new Path(folder.root(), JobFiles.SUMMARY), Summary.class)
        .filter(summary -> summary.application().equals(application))
        .filter(summary -> complete || summary.state() != JobState.SUCCEEDED);
  }

  /** Removes an earlier application's results, {@code _SUCCESS} first. */
  void clear() throws IOException {
    for (String name : JobFiles.RESULTS) {
      folder.remove(name);
    }
  }

  Path stage(String id) throws IOException {
    return folder.scratch("try-" + id);
  }

  /** If a success cannot be published this throws, and the next attempt tries again. */
  Summary publish(Ended ended) throws IOException {
    Outcome outcome = ended.outcome();
    try {
      if (outcome.product() instanceof Product.Model model) {
        folder.publish(new Path(model.folder()), JobFiles.MODEL);
      } else if (outcome.product() instanceof Product.Files files) {
        folder.publish(gather(files), files.name());
      }
      write(
          JobFiles.EVENTS,
          outcome.events().stream()
              .map(event -> Json.write(event) + "\n")
              .collect(Collectors.joining()));
      write(JobFiles.REPORT, new Page().report(ended.view(), outcome.events(), ended.logs()));
      write(JobFiles.LAST_LOGS, Json.write(new LastLogs(application, ended.logs())) + "\n");
      write(JobFiles.LAST_STATUS, Json.pretty(outcome.overview().status()) + "\n");
      write(JobFiles.SUMMARY, Json.pretty(outcome.summary()) + "\n");
      if (outcome.summary().state() == JobState.SUCCEEDED) {
        write(JobFiles.SUCCESS, "");
      }
      folder.close();
    } catch (IOException e) {
      if (outcome.summary().state() == JobState.SUCCEEDED) {
        throw e;
      }
      // The cause still reaches the user, through YARN.
      LOG.warn("The results could not be written.", e);
      hasReport = false;
    }
    return outcome.summary();
  }

  void close() throws IOException {
    folder.close();
  }

  /** Moves the files into a folder that no task knows. */
  private Path gather(Product.Files files) throws IOException {
    Path gathered = folder.scratch(files.name());
    FileSystem fs = gathered.getFileSystem(conf);
    for (Map.Entry<String, String> file : files.files().entrySet()) {
      Path target = new Path(gathered, new Path(null, null, file.getKey()));
      if (!fs.mkdirs(target.getParent()) || !fs.rename(new Path(file.getValue()), target)) {
        throw new IOException("Could not rename " + file.getValue() + " to " + target);
      }
    }
    return gathered;
  }

  private void write(String name, String text) throws IOException {
    folder.write(name, text.getBytes(UTF_8));
  }
}
