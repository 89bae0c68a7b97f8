package io.weft.client.follow;

import io.weft.client.cli.ErrorMessages;
import io.weft.client.cli.Terminal;
import io.weft.client.folders.OutputFolder;
import io.weft.client.folders.OutputRepair;
import io.weft.client.yarn.YarnFailureSummary;
import io.weft.core.HumanReadable;
import io.weft.core.Json;
import io.weft.core.job.JobFiles;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.jspecify.annotations.Nullable;

/**
 * How an ended job did: by its master's own files if there are any, and otherwise by YARN's word.
 *
 * @param unrecorded whether the output folder was seen to lack a summary of this failure
 */
public record FinalReport(
    Summary summary,
    List<JobEvent> events,
    Optional<JobStatus> lastStatus,
    Optional<OutputFolder> output,
    boolean unrecorded) {

  static FinalReport of(SubmittedJob application, ApplicationReport report, Terminal terminal) {
    return of(application, report, YarnFailureSummary.of(report), terminal);
  }

  /** Reads, and changes nothing. {@code bare} stands in for a summary that was never written. */
  static FinalReport of(
      SubmittedJob application, ApplicationReport report, Summary bare, Terminal terminal) {
    Optional<OutputFolder> output = application.output(report);
    try {
      if (output.isPresent()) {
        return read(output.get(), bare);
      }
    } catch (IOException e) {
      terminal.say("Warning: the job's output folder cannot be read. " + ErrorMessages.of(e));
    }
    return new FinalReport(bare, List.of(), Optional.empty(), Optional.empty(), false);
  }

  /**
   * Does what the master could not: installs results that it had committed or else leaves a
   * summary, and removes the staging folder. Returns how the job stands then.
   */
  FinalReport settle(SubmittedJob application, Terminal terminal) {
    FinalReport settled = this;
    try {
      if (unrecorded && output.isPresent()) {
        OutputRepair.settle(output.get(), summary, warning -> terminal.say("Warning: " + warning));
        settled = read(output.get(), summary);
      }
      application.staging().remove();
    } catch (IOException e) {
      terminal.say("Warning: could not tidy up after the job. " + ErrorMessages.of(e));
    }
    return settled;
  }

  /** The summary for scripts, and last, where they stay in sight, a few lines for people. */
  public static void show(Summary summary, Optional<OutputFolder> output, Terminal terminal) {
    terminal.listener().onEnded(summary, output.map(OutputFolder::path));
    terminal.result(Json.pretty(summary));
    String headline = summary.application() + " " + summary.state();
    if (summary.state() != JobState.SUCCEEDED) {
      terminal.say(
          summary.diagnostics().isBlank() ? headline : headline + ": " + summary.diagnostics());
    } else {
      terminal.say(headline);
      if (summary.validation() != null) {
        terminal.say(
            summary.validation().entrySet().stream()
                .map(
                    measure ->
                        measure.getKey() + " " + figure(measure.getKey(), measure.getValue()))
                .collect(Collectors.joining(", ", "Validation: ", "")));
      }
      output.map(OutputFolder::whereTheProductIs).ifPresent(terminal::say);
      output.ifPresent(folder -> terminal.say("Report: " + folder.report()));
    }
  }

  private static FinalReport read(OutputFolder folder, Summary bare) throws IOException {
    Optional<Summary> written = folder.summary();
    Summary summary = written.orElse(bare);
    boolean succeeded = bare.state() == JobState.SUCCEEDED;
    if (written.isEmpty() && succeeded) {
      if (folder.mark().isEmpty()) {
        // The results have since been replaced or removed, which does not undo the success.
        return new FinalReport(bare, List.of(), Optional.empty(), Optional.empty(), false);
      }
      String why =
          "YARN says that the job succeeded, but %s lacks its summary or %s. Submit it again."
              .formatted(folder.path(), JobFiles.SUCCESS);
      summary = Summary.bare(bare.application(), JobState.FAILED, why);
    }
    return new FinalReport(
        summary,
        folder.events(),
        folder.lastStatus(),
        Optional.of(folder),
        written.isEmpty() && !succeeded);
  }

  private static String figure(String name, @Nullable Number value) {
    if (value == null) {
      return "undefined";
    }
    return name.equals("rows")
        ? HumanReadable.number(value.longValue())
        : String.format(Locale.ROOT, "%.4f", value.doubleValue());
  }
}
