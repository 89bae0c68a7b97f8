package io.weft.client.follow;

import io.weft.checkpoint.StoredSummary;
import io.weft.client.cli.ErrorMessages;
import io.weft.client.cli.Terminal;
import io.weft.client.folders.OutputFolder;
import io.weft.client.folders.OutputRepair;
import io.weft.core.Json;
import io.weft.core.job.JobFiles;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import io.weft.core.status.TrainingReport;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ApplicationReport;

/**
 * How an ended job did. That is what its master wrote in the output folder or, if it wrote nothing,
 * what YARN knows.
 *
 * @param output empty if it cannot be found or read, or no longer holds this job's results
 */
public record FinalReport(
    Summary summary,
    List<JobEvent> events,
    Optional<JobStatus> lastStatus,
    Optional<OutputFolder> output) {
  /**
   * Reads how the job ended, and changes no file. {@code fallback} stands in for a summary that was
   * never written.
   */
  static FinalReport read(
      SubmittedJob job, ApplicationReport report, Summary fallback, Terminal terminal) {
    try {
      Optional<OutputFolder> output = job.openOutput(report);
      return output.isPresent() ? read(output.get(), fallback) : of(fallback);
    } catch (IOException e) {
      terminal.warn("the job's output folder cannot be read. " + ErrorMessages.of(e));
      return of(fallback);
    }
  }

  /**
   * Like {@code read}, but also does what a killed master could not: installs the results that the
   * master had committed or else leaves a summary, and removes the staging folder.
   */
  static FinalReport cleanUpAndRead(
      SubmittedJob job, ApplicationReport report, Summary fallback, Terminal terminal) {
    FinalReport found = read(job, report, fallback, terminal);
    try {
      OutputFolder output = found.output.orElse(null);
      if (output != null && output.stored().isEmpty() && fallback.state() != JobState.SUCCEEDED) {
        OutputRepair.finishEnded(output, fallback, terminal);
        found =
            read(OutputFolder.open(output.conf(), output.path(), output.application()), fallback);
      }
      job.staging().removeAfter(report);
    } catch (IOException e) {
      terminal.warn("could not tidy up after the job. " + ErrorMessages.of(e));
    }
    return found;
  }

  /**
   * Prints the summary for scripts, and then a few lines for people, last so that they stay in
   * sight.
   */
  public static void show(Summary summary, Optional<OutputFolder> output, Terminal terminal) {
    terminal.listener().onEnded(summary, output.map(OutputFolder::path));
    terminal.result(Json.pretty(summary));
    String headline = summary.application() + " " + summary.state();
    if (summary.state() != JobState.SUCCEEDED) {
      terminal.say(
          summary.diagnostics().isBlank() ? headline : headline + ": " + summary.diagnostics());
      return;
    }
    terminal.say(headline);
    if (summary.validation() != null) {
      terminal.say(
          summary.against() == null
              ? "Validation: " + ValidationText.line(summary.validation())
              : ValidationText.table(summary.validation(), summary.against().validation())
                  + "\nThe better model: "
                  + summary.better());
      TrainingReport training = summary.training();
      if (training != null && training.constant() != null) {
        terminal.say("A constant has: " + ValidationText.line(training.constant()));
      }
    }
    output.map(OutputFolder::describeResult).ifPresent(terminal::say);
  }

  private static FinalReport of(Summary summary) {
    return new FinalReport(summary, List.of(), Optional.empty(), Optional.empty());
  }

  private static FinalReport read(OutputFolder folder, Summary fallback) throws IOException {
    Summary summary =
        folder.stored().map(StoredSummary::summary).orElseGet(() -> folder.summaryFrom(fallback));
    if (folder.stored().isEmpty() && fallback.state() == JobState.SUCCEEDED) {
      if (folder.mark().isEmpty()) {
        // The results have since been replaced or removed, which does not undo the success.
        return of(fallback);
      }
      String why =
          "YARN says that the job succeeded, but %s lacks its summary or %s. Submit it again."
              .formatted(folder.path(), JobFiles.SUCCESS);
      summary = Summary.bare(fallback.application(), JobState.FAILED, why);
    }
    Optional<JobStatus> lastStatus = folder.lastStatus();
    if (folder.soFar().isPresent() && lastStatus.isPresent()) {
      lastStatus =
          Optional.of(lastStatus.get().withoutMaster(summary.state(), summary.diagnostics()));
    }
    List<JobEvent> events = lastStatus.isPresent() ? folder.events() : List.of();
    return new FinalReport(summary, events, lastStatus, Optional.of(folder));
  }
}
