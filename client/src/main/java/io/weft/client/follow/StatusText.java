package io.weft.client.follow;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import io.weft.core.HumanReadable;
import io.weft.core.status.GpuStatus;
import io.weft.core.status.JobStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;

/** A job's status in words. */
public final class StatusText {
  private StatusText() {}

  /** What stands beside the progress bar. */
  static String line(JobStatus status) {
    List<String> parts = new ArrayList<>(List.of(status.activity()));
    if (status.rows() > 0) {
      parts.add(HumanReadable.count(status.rows(), "row"));
    }
    if (status.epochs() == 0 && status.step() > 0) {
      parts.add("step " + HumanReadable.number(status.step()));
    }
    if (status.loss() != null) {
      parts.add(String.format(Locale.ROOT, "loss %.4f", status.loss()));
    }
    if (status.overdueCheckpoint() != null) {
      parts.add("checkpoint overdue");
    }
    return String.join(", ", parts);
  }

  /** What a job that has not ended is doing, when its master cannot say. */
  static String withoutMaster(SubmittedJob application, ApplicationReport report) {
    if (report.getYarnApplicationState() != YarnApplicationState.RUNNING) {
      return "Waiting for YARN to start the master: " + reason(report);
    }
    return application.whyNoLink().orElse("Connecting to the master on " + report.getHost());
  }

  /** YARN's diagnostics on one line, without the time that they start with. */
  static String reason(ApplicationReport report) {
    String text = Strings.nullToEmpty(report.getDiagnostics()).replaceFirst("^\\[[^\\]]*\\]", "");
    return text.isBlank() ? "none given" : CharMatcher.whitespace().trimAndCollapseFrom(text, ' ');
  }

  static String page(JobStatus status) {
    List<List<String>> facts = new ArrayList<>();
    facts.add(List.of("Application", status.application()));
    facts.add(List.of("State", status.state().toString()));
    if (!status.activity().isBlank()) {
      facts.add(List.of("Activity", status.state().hasEnded() ? status.activity() : line(status)));
    }
    status.waitingFor().stream()
        .flatMap(String::lines)
        .forEach(why -> facts.add(List.of(why.startsWith(" ") ? "" : "Waiting", why)));
    if (status.epochs() > 0) {
      facts.add(
          List.of(
              "Progress",
              "%s%%, epoch %s of %s, step %s"
                  .formatted(
                      (int) (100 * status.progress()),
                      status.epoch(),
                      status.epochs(),
                      HumanReadable.number(status.step()))));
    }
    JobStatus.CheckpointStatus checkpoint = status.checkpoint();
    if (checkpoint != null) {
      facts.add(
          List.of(
              "Checkpoint",
              "step " + HumanReadable.number(checkpoint.step()) + ", " + checkpoint.path()));
    }
    JobStatus.OverdueCheckpoint overdue = status.overdueCheckpoint();
    if (overdue != null) {
      facts.add(
          List.of(
              "Overdue",
              "The next checkpoint was begun %s ago, and %s."
                  .formatted(
                      HumanReadable.time(Duration.ofSeconds(overdue.seconds())),
                      overdue.reason())));
    }
    JobStatus.MasterStatus master = status.master();
    if (master != null) {
      facts.add(
          List.of(
              "Master", master.host() + ", pid " + master.pid() + ", attempt " + master.attempt()));
    }
    facts.add(List.of("Tracking URL", status.trackingUrl()));
    return table(facts) + (status.tasks().isEmpty() ? "" : "\n\n" + tasks(status.tasks()));
  }

  /** Rows in columns that line up. */
  public static String table(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length()));
    }
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        line.append(Strings.padEnd(row.get(i), widths[i] + 2, ' '));
      }
      lines.add(line.toString().stripTrailing());
    }
    return String.join("\n", lines);
  }

  private static String tasks(List<JobStatus.TaskStatus> tasks) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("TASK", "STATE", "HOST", "PID", "RESTARTS", "LANES", "ROWS", "GPUS"));
    for (JobStatus.TaskStatus task : tasks) {
      rows.add(
          List.of(
              task.name(),
              task.state().toString(),
              Objects.toString(task.host(), "-"),
              Objects.toString(task.pid(), "-"),
              HumanReadable.number(task.restarts()),
              HumanReadable.number(task.lanes().size()),
              HumanReadable.number(task.rows()),
              task.devices().isEmpty()
                  ? "-"
                  : task.devices().stream()
                      .map(StatusText::device)
                      .collect(Collectors.joining(", "))));
    }
    return table(rows);
  }

  private static String device(GpuStatus gpu) {
    return "%s (%s, %s%s)"
        .formatted(
            gpu.uuid(),
            gpu.name(),
            gpu.usedBytes() == null ? "" : HumanReadable.size(gpu.usedBytes()) + " of ",
            HumanReadable.size(gpu.memoryBytes()));
  }
}
