package io.weft.client.follow;

import com.google.common.collect.Maps;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ExitCode;
import io.weft.client.cli.Terminal;
import io.weft.core.job.Diagnostics;
import io.weft.core.status.JobStatus;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.logaggregation.ContainerLogsRequest;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Prints an ended job's logs: whole if YARN has aggregated them, or else the tails that the job
 * saved.
 */
record EndedJobLogs(Configuration conf, ApplicationReport report, Terminal terminal) {
  static String withHeading(String task, String text) {
    return "==> " + task + " <==\n" + text + "\n";
  }

  /**
   * Prints the logs of all tasks or, if {@code task} is given, of the last container that this task
   * had.
   */
  ExitCode print(JobStatus last, Map<String, String> saved, Optional<String> task) {
    String why = printGathered(task.map(name -> containerOf(name, last)));
    if (why == null) {
      return ExitCode.SUCCEEDED;
    }
    if (!printSaved(saved, task)) {
      terminal.say(
          "%s has ended with no logs saved, and YARN cannot give them: %s."
              .formatted(last.application(), why));
      return ExitCode.FAILED;
    }

    terminal.say(
        "These are the ends of the logs, as the job saved them. YARN cannot give the whole: %s."
            .formatted(why));
    return ExitCode.SUCCEEDED;
  }

  /** Returns whether any of the saved tails was asked for. */
  boolean printSaved(Map<String, String> saved, Optional<String> task) {
    Map<String, String> wanted = Maps.filterKeys(saved, name -> task.orElse(name).equals(name));
    wanted.forEach(
        (name, text) -> terminal.result(task.isPresent() ? text : withHeading(name, text)));
    return !wanted.isEmpty();
  }

  /** Prints the logs that YARN has aggregated. Returns null, or else why it could not. */
  private @Nullable String printGathered(Optional<String> container) {
    if (!conf.getBoolean(YarnConfiguration.LOG_AGGREGATION_ENABLED, false)) {
      return "%s is off, so they stay on the nodes, under %s"
          .formatted(YarnConfiguration.LOG_AGGREGATION_ENABLED, YarnConfiguration.NM_LOG_DIRS);
    }
    ContainerLogsRequest request = new ContainerLogsRequest();
    request.setAppId(report.getApplicationId());
    request.setAppOwner(report.getUser());
    request.setBytes(Long.MAX_VALUE);
    container.ifPresent(request::setContainerId);
    try {
      return new LogAggregationFileControllerFactory(conf)
              .getFileControllerForRead(report.getApplicationId(), report.getUser())
              .readAggregatedLogs(request, terminal.resultStream())
          ? null
          : "it has gathered none yet";
    } catch (IOException e) {
      return Diagnostics.brief(e);
    }
  }

  private static String containerOf(String name, JobStatus last) {
    return last.tasks().stream()
        .filter(task -> task.name().equals(name))
        .flatMap(task -> Stream.ofNullable(task.container()))
        .findFirst()
        .orElseThrow(
            () ->
                CommandException.refused(
                    "%s has ended, and no container is on record for %s. Leave --task out to see the logs of all."
                        .formatted(last.application(), name)));
  }
}
