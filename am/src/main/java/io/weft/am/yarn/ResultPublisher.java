package io.weft.am.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import io.weft.am.coordinator.common.JobOutcome;
import io.weft.am.coordinator.common.StagedResult;
import io.weft.am.web.JobView;
import io.weft.am.web.Page;
import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.OutputPublisher;
import io.weft.checkpoint.StoredSummary;
import io.weft.checkpoint.WebHdfsLink;
import io.weft.core.HumanReadable;
import io.weft.core.Json;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.JobFiles;
import io.weft.core.jvm.Preloading;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.LastLogs;
import io.weft.core.status.Summary;
import io.weft.core.status.SummarySoFar;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes an ended job's result and reports into its output folder: the model or other files if it
 * succeeded, and in any case its summary, events, report and last logs. {@link OutputPublisher}
 * makes that atomic. While the job runs it writes the same reports now and then, for a job that is
 * killed. Any thread may call it, and every call blocks.
 */
final class ResultPublisher {
  private static final Logger LOG = LoggerFactory.getLogger(ResultPublisher.class);

  private final HeldFolders folders;
  private final OutputPublisher publisher;
  private final Supplier<Page> page = Suppliers.memoize(Page::new);
  private boolean hasEnded;

  /** Whether the last reports of the running job failed, perhaps halfway into place. */
  private boolean wasInterrupted;

  /**
   * Everything about a job that goes into its output folder.
   *
   * @param logs the end of each task's log, by task
   */
  record JobReports(JobOutcome outcome, JobView view, Map<String, String> logs) {}

  /**
   * A job's end.
   *
   * @param reports the folder with its summary and report; null if those could not be written
   * @param status null if an earlier master wrote them
   */
  record Published(Summary summary, @Nullable JobStatus status, @Nullable Path reports) {}

  ResultPublisher(HeldFolders folders) throws IOException {
    this.folders = folders;
    this.publisher = new OutputPublisher(folders.conf(), folders.output(), folders.results());
  }

  /** Readies the report's page on another thread, and returns at once. Any thread may call it. */
  void preload() {
    Preloading.start(page::get);
  }

  /** What YARN's diagnostics say of a job: the result or the cause, and where its files are. */
  String diagnostics(Published end) {
    Summary summary = end.summary();
    String headline =
        summary.state() != JobState.SUCCEEDED
            ? summary.diagnostics()
            : summary.validation() == null
                ? "Succeeded."
                : "Succeeded. Validation: " + Json.write(Summary.numbersIn(summary.validation()));
    return Diagnostics.of(
        headline
            + (end.reports() == null ? "" : "\nReport: " + new Path(end.reports(), JobFiles.REPORT))
            + lastValues(end.status()),
        folders.output().toString());
  }

  /** The report in this folder. */
  JobView.Report reportIn(Path reports) {
    Path file = new Path(reports, JobFiles.REPORT);
    return new JobView.Report(file.toString(), WebHdfsLink.to(file, folders.conf()).orElse(null));
  }

  /**
   * Writes the reports of a job that still runs, and returns their folder. Does nothing after its
   * end.
   */
  synchronized Optional<Path> publishSoFar(JobReports job) throws IOException {
    if (hasEnded) {
      return Optional.empty();
    }
    Map<String, String> reports = new HashMap<>(reportsOf(job));
    // Scripts take a summary for the sign that a job has ended.
    reports.remove(JobFiles.SUMMARY);
    reports.put(
        JobFiles.SUMMARY_SO_FAR,
        Json.pretty(new SummarySoFar(job.outcome().overview().time(), job.outcome().summary()))
            + "\n");
    prepare();
    wasInterrupted = true;
    Path folder = publisher.publishUnfinished(folders.owner().application(), reports);
    wasInterrupted = false;
    return Optional.of(folder);
  }

  private static String lastValues(@Nullable JobStatus status) {
    if (status == null
        || status.epochs() > 0
        || (status.metrics().isEmpty() && status.warnings().isEmpty())) {
      return "";
    }
    return "\nLast reported at step %s: %s. %s"
        .formatted(
            HumanReadable.number(status.step()),
            HumanReadable.values(status.metrics()),
            String.join(" ", status.warnings()))
        .stripTrailing();
  }

  /** The job's end, if a master of this application died between committing it and telling YARN. */
  Optional<Published> publishedByEarlierAttempt() throws IOException {
    publisher.finishInterrupted();
    return StoredSummary.find(folders.conf(), folders.output(), folders.owner().application())
        .map(found -> new Published(found.summary(), null, found.folder()));
  }

  /** If a success cannot be published this throws, and the earlier result stands. */
  synchronized Published publish(JobReports ended) throws IOException {
    hasEnded = true;
    JobOutcome outcome = ended.outcome();
    JobStatus status = outcome.overview().status();
    Map<String, String> reports = reportsOf(ended);
    if (outcome.staged() instanceof StagedResult.Model model) {
      prepare();
      publisher.publishResult(folders.owner(), new Path(model.folder()), JobFiles.MODEL, reports);
    } else if (outcome.staged() instanceof StagedResult.Files files) {
      prepare();
      publisher.publishResult(folders.owner(), gather(files), files.name(), reports);
    } else if (outcome.staged() instanceof StagedResult.Text text) {
      prepare();
      Path folder = folders.results().scratch(text.name());
      try (OutputStream out =
          new CheckpointStore(folders.conf()).create(new Path(folder, text.file()))) {
        out.write(text.text().getBytes(UTF_8));
      }
      publisher.publishResult(folders.owner(), folder, text.name(), reports);
    } else {
      try {
        prepare();
        Path folder = publisher.publishUnfinished(folders.owner().application(), reports);
        return new Published(outcome.summary(), status, folder);
      } catch (IOException e) {
        // The cause still reaches the user, through YARN.
        LOG.warn("The job's summary could not be written.", e);
        return new Published(outcome.summary(), status, null);
      }
    }
    LOG.info("Published the result in {}.", folders.output());
    return new Published(outcome.summary(), status, folders.output());
  }

  private Map<String, String> reportsOf(JobReports ended) throws IOException {
    JobOutcome outcome = ended.outcome();
    return Map.of(
        JobFiles.EVENTS,
        outcome.events().stream()
            .map(event -> Json.write(event) + "\n")
            .collect(Collectors.joining()),
        JobFiles.REPORT,
        page.get().report(ended.view(), outcome.events(), ended.logs()),
        JobFiles.LAST_LOGS,
        Json.write(new LastLogs(outcome.summary().application(), ended.logs())) + "\n",
        JobFiles.LAST_STATUS,
        Json.pretty(outcome.overview().status()) + "\n",
        JobFiles.SUMMARY,
        Json.pretty(outcome.summary()) + "\n");
  }

  /**
   * Moves the files into a new folder that no task knows of, so that a late writer cannot change
   * the result.
   */
  private Path gather(StagedResult.Files files) throws IOException {
    Path gathered = folders.results().scratch(files.name());
    FileSystem fs = gathered.getFileSystem(folders.conf());
    for (Map.Entry<String, String> file : files.files().entrySet()) {
      Path target = new Path(gathered, new Path(null, null, file.getKey()));
      if (!fs.mkdirs(target.getParent()) || !fs.rename(new Path(file.getValue()), target)) {
        throw new IOException("Could not rename " + file.getValue() + " to " + target);
      }
    }
    return gathered;
  }

  /**
   * Checks that the output folder is still this job's, and that no earlier write is left half done.
   */
  private void prepare() throws IOException {
    folders.checkOutput();
    if (wasInterrupted) {
      publisher.finishInterrupted();
    }
  }
}
