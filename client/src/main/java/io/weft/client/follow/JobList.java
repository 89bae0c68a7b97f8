package io.weft.client.follow;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import io.weft.client.cli.Terminal;
import io.weft.client.yarn.YarnConnection;
import io.weft.client.yarn.YarnFailureSummary;
import io.weft.core.Json;
import io.weft.core.job.Diagnostics;
import io.weft.core.status.JobState;
import io.weft.core.status.ModelOrigin;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.jspecify.annotations.Nullable;

/** {@code list}: the user's jobs that YARN still knows, newest first. */
public final class JobList {
  /**
   * One job. The components' names are those of the JSON, and times are in ISO 8601.
   *
   * @param output known only once the job has ended
   */
  record Entry(
      String application,
      String name,
      JobState state,
      double progress,
      String queue,
      String started,
      @Nullable String ended,
      @Nullable String output,
      String trackingUrl) {}

  private JobList() {}

  public static void print(YarnConnection yarn, boolean json, Terminal terminal)
      throws IOException {
    String user = UserGroupInformation.getCurrentUser().getShortUserName();
    List<Entry> jobs =
        yarn
            .call(
                client ->
                    client.getApplications(
                        Set.of(),
                        Set.of(user),
                        Set.of(SubmittedJob.TYPE),
                        EnumSet.allOf(YarnApplicationState.class)))
            .stream()
            .sorted(Comparator.comparing(ApplicationReport::getApplicationId).reversed())
            .map(JobList::entryOf)
            .toList();
    if (json) {
      terminal.result(Json.pretty(jobs));
    } else if (jobs.isEmpty()) {
      terminal.say("YARN knows no Weft job of %s.".formatted(user));
    } else {
      List<List<String>> rows =
          new ArrayList<>(
              List.of(
                  List.of(
                      "APPLICATION", "STATE", "PROGRESS", "STARTED", "QUEUE", "NAME", "OUTPUT")));
      jobs.forEach(
          job ->
              rows.add(
                  List.of(
                      job.application(),
                      job.state().toString(),
                      job.ended() == null ? (int) (100 * job.progress()) + "%" : "-",
                      job.started(),
                      job.queue(),
                      CharMatcher.whitespace().collapseFrom(job.name(), ' '),
                      Objects.toString(job.output(), "-"))));
      terminal.result(StatusText.table(rows));
    }
  }

  private static Entry entryOf(ApplicationReport report) {
    boolean hasEnded = YarnConnection.hasEnded(report);
    JobState live =
        report.getYarnApplicationState() == YarnApplicationState.RUNNING
            ? JobState.RUNNING
            : JobState.WAITING;
    return new Entry(
        report.getApplicationId().toString(),
        report.getName(),
        hasEnded ? YarnFailureSummary.of(report).state() : live,
        Math.rint(report.getProgress() * 1e4) / 1e4,
        Strings.nullToEmpty(report.getQueue()),
        ModelOrigin.timeOf(report.getStartTime()),
        hasEnded ? ModelOrigin.timeOf(report.getFinishTime()) : null,
        Diagnostics.outputIn(Strings.nullToEmpty(report.getDiagnostics())).orElse(null),
        Strings.nullToEmpty(report.getTrackingUrl()));
  }
}
