package io.weft.client;

import io.weft.core.status.JobStatus;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.logaggregation.ContainerLogsRequest;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;

/** Prints the logs that YARN gathered from an ended job's containers. */
final class AggregatedLogs {
  private AggregatedLogs() {}

  /** For one task, these are the logs of the last container that it had. */
  static ExitCode print(
      Configuration conf,
      ApplicationReport report,
      JobStatus last,
      Optional<String> task,
      Terminal terminal) {
    ContainerLogsRequest request = new ContainerLogsRequest();
    request.setAppId(report.getApplicationId());
    request.setAppOwner(report.getUser());
    request.setBytes(Long.MAX_VALUE);
    task.ifPresent(name -> request.setContainerId(containerOf(name, last)));
    String why = "it has none yet";
    String advice = "Try yarn logs -applicationId " + last.application();
    try {
      if (!conf.getBoolean(YarnConfiguration.LOG_AGGREGATION_ENABLED, false)) {
        why = YarnConfiguration.LOG_AGGREGATION_ENABLED + " is off, so they stay on the nodes";
        advice =
            "Look under %s there, or in the output folder's events.jsonl"
                .formatted(YarnConfiguration.NM_LOG_DIRS);
      } else if (new LogAggregationFileControllerFactory(conf)
          .getFileControllerForRead(report.getApplicationId(), report.getUser())
          .readAggregatedLogs(request, terminal.resultStream())) {
        return ExitCode.SUCCEEDED;
      }
    } catch (IOException e) {
      why = Causes.brief(e);
    }
    terminal.say(
        "%s has ended, and YARN cannot give its logs: %s. %s."
            .formatted(last.application(), why, advice));
    return ExitCode.FAILED;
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
