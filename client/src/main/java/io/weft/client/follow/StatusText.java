package io.weft.client.follow;

import com.google.common.base.CharMatcher;
import com.google.common.base.Joiner;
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
import org.apache.hadoop.yarn.api.records.ApplicationReport;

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
      parts.add(stepOf(status));
    }
    if (status.loss() != null) {
      parts.add(String.format(Locale.ROOT, "loss %.4f", status.loss()));
    }
    if (status.overdueCheckpoint() != null) {
      parts.add("checkpoint overdue");
    }
    if (!status.warnings().isEmpty()) {
      parts.add(HumanReadable.count(status.warnings().size(), "warning"));
    }
    return String.join(", ", parts);
  }

  /** YARN's diagnostics on one line, without the time that they start with. */
  static String reason(ApplicationReport report) {
    String text = Strings.nullToEmpty(report.getDiagnostics()).replaceFirst("^\\[[^\\]]*\\]", "");
    return text.isBlank() ? "none given" : CharMatcher.whitespace().trimAndCollapseFrom(text, ' ');
  }

  /** What {@code status} prints. */
  static String page(JobStatus status) {
    List<List<String>> facts = new ArrayList<>();
    facts.add(List.of("Application", status.application()));
    facts.add(List.of("State", status.state().toString()));
    List<String> cause = status.activity().lines().toList();
    if (!status.activity().isBlank()) {
      facts.add(List.of("Activity", status.state().hasEnded() ? cause.get(0) : line(status)));
    }
    status.warnings().forEach(warning -> facts.add(List.of("Warning", warning)));
    status.waitingFor().stream()
        .flatMap(String::lines)
        .forEach(why -> facts.add(List.of(why.startsWith(" ") ? "" : "Waiting", why)));
    if (status.epochs() > 0) {
      int percent = (int) (100 * status.progress());
      String epoch = "epoch " + status.epoch() + " of " + status.epochs();
      facts.add(List.of("Progress", percent + "%, " + epoch + ", " + step(status.step())));
    } else if (status.step() > 0 || status.totalSteps() != null) {
      facts.add(
          List.of(
              "Progress",
              (status.totalSteps() == null ? "" : (int) (100 * status.progress()) + "%, ")
                  + stepOf(status)));
    }
    if (!status.metrics().isEmpty()) {
      facts.add(List.of("Reported", HumanReadable.values(status.metrics())));
    }
    JobStatus.CheckpointStatus checkpoint = status.checkpoint();
    if (checkpoint != null) {
      facts.add(
          List.of(
              "Checkpoint",
              (checkpoint.isVersion() ? "version " + checkpoint.step() : step(checkpoint.step()))
                  + ", "
                  + checkpoint.path()));
    }
    JobStatus.OverdueCheckpoint overdue = status.overdueCheckpoint();
    if (overdue != null) {
      String age = HumanReadable.time(Duration.ofSeconds(overdue.seconds()));
      String text =
          "The next checkpoint was begun %s ago, and %s.".formatted(age, overdue.reason());
      facts.add(List.of("Overdue", text));
    }
    JobStatus.MasterStatus master = status.master();
    if (master != null) {
      String text = master.host() + ", pid " + master.pid() + ", attempt " + master.attempt();
      facts.add(List.of("Master", text));
    }
    facts.add(List.of("Tracking URL", status.trackingUrl()));
    return table(facts)
        + (cause.size() > 1 ? "\n\n" + String.join("\n", cause.subList(1, cause.size())) : "")
        + (status.tasks().isEmpty() ? "" : "\n\n" + tasks(status.tasks()));
  }

  private static String stepOf(JobStatus program) {
    return step(program.step())
        + (program.totalSteps() == null ? "" : " of " + HumanReadable.number(program.totalSteps()));
  }

  private static String step(long step) {
    return "step " + HumanReadable.number(step);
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
    boolean hasRanks = tasks.stream().anyMatch(task -> !task.ranks().isEmpty());
    rows.add(
        List.of(
            "TASK",
            "STATE",
            "HOST",
            "PID",
            "RESTARTS",
            hasRanks ? "RANKS" : "LANES",
            "ROWS",
            "GPUS"));
    for (JobStatus.TaskStatus task : tasks) {
      List<String> gpus = task.devices().stream().map(StatusText::device).toList();
      rows.add(
          List.of(
              task.name(),
              task.state().toString(),
              Objects.toString(task.host(), "-"),
              Objects.toString(task.pid(), "-"),
              HumanReadable.number(task.restarts()),
              hasRanks
                  ? Joiner.on(',').join(task.ranks())
                  : HumanReadable.number(task.lanes().size()),
              HumanReadable.number(task.rows()),
              gpus.isEmpty() ? "-" : String.join(", ", gpus)));
    }
    return table(rows);
  }

  private static String device(GpuStatus gpu) {
    String used = gpu.usedBytes() == null ? "" : HumanReadable.size(gpu.usedBytes()) + " of ";
    return gpu.uuid()
        + " ("
        + gpu.name()
        + ", "
        + used
        + HumanReadable.size(gpu.memoryBytes())
        + ")";
  }
}
