package io.weft.am.web;

import static java.util.Objects.requireNonNull;

import io.weft.am.coordinator.common.Overview;
import io.weft.core.status.GpuStatus;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.JobStatus.TaskStatus;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A job's figures in Prometheus's text format. */
final class Prometheus {
  private final StringBuilder text = new StringBuilder();
  private final String application;

  private Prometheus(String application) {
    this.application = application;
  }

  /** Every metric is a gauge, not a counter, because even the count of rows falls in a rollback. */
  static String of(Overview job) {
    JobStatus status = job.status();
    Prometheus out = new Prometheus(status.application());
    out.gauges(
        "state",
        "1 for the job's state.",
        "state",
        List.of(JobState.values()),
        JobState::name,
        state -> state == status.state() ? 1 : 0);
    out.gauge("progress_ratio", "The share of the job that is done.", status.progress());
    out.gauge("remaining_seconds", "The time left at the present pace.", job.secondsLeft());
    out.gauge("epoch", "The epoch under way, from 1.", status.epoch());
    out.gauge("step", "The updates applied to the model.", status.step());
    out.gauge("rows", "The rows applied to the model.", status.rows());
    out.gauge("rows_per_second", "Over the last few seconds.", job.rowsPerSecond());
    out.gauge("training_loss", "The latest point of its curve.", last(job, "loss"));
    out.gauge("validation_loss", "The latest point of its curve.", last(job, "validation"));
    out.gauge(
        "checkpoint_step",
        "The step of the newest checkpoint.",
        status.checkpoint() == null ? null : status.checkpoint().step());
    out.gauge(
        "checkpoint_overdue_seconds",
        "The time since an overdue checkpoint was begun; 0 if none is overdue.",
        status.overdueCheckpoint() == null ? 0 : status.overdueCheckpoint().seconds());
    out.gauge("recoveries", "The faults that the job has outlived.", job.recoveries().size());
    out.gauge(
        "master_attempt",
        "The master's attempt, from 1.",
        status.master() == null ? null : status.master().attempt());
    out.gauges(
        "reported",
        "What the user's program last reported.",
        "name",
        status.metrics().entrySet(),
        Map.Entry::getKey,
        Map.Entry::getValue);
    out.gauges(
        "task_up",
        "1 while the task runs.",
        "task",
        status.tasks(),
        TaskStatus::name,
        task -> task.state() == JobState.RUNNING ? 1 : 0);
    out.gauges(
        "task_restarts",
        "How often the task was restarted.",
        "task",
        status.tasks(),
        TaskStatus::name,
        TaskStatus::restarts);
    out.gauges(
        "task_rows_per_second",
        "Over the last few seconds.",
        "task",
        job.tasks().entrySet(),
        Map.Entry::getKey,
        task -> task.getValue().rowsPerSecond());
    out.gauges(
        "task_resident_bytes",
        "What the container's processes hold.",
        "task",
        job.tasks().entrySet(),
        Map.Entry::getKey,
        task -> task.getValue().residentBytes());
    out.gauges(
        "gpu_used_bytes",
        "The memory in use on the job's devices.",
        "gpu",
        status.tasks().stream()
            .flatMap(task -> task.devices().stream())
            .filter(gpu -> gpu.usedBytes() != null)
            .toList(),
        GpuStatus::uuid,
        gpu -> requireNonNull(gpu.usedBytes()));
    return out.text.toString();
  }

  private static @Nullable Double last(Overview job, String curve) {
    List<Overview.Point> points = job.past().curves().getOrDefault(curve, List.of());
    return points.isEmpty() ? null : Double.valueOf(points.get(points.size() - 1).value());
  }

  private void gauge(String name, String help, @Nullable Number value) {
    if (value != null) {
      head(name, help);
      sample(name, "", value);
    }
  }

  private <T> void gauges(
      String name,
      String help,
      String label,
      Collection<T> items,
      Function<T, String> names,
      Function<T, Number> values) {
    head(name, help);
    for (T item : items) {
      String escaped =
          names.apply(item).replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
      sample(name, ",%s=\"%s\"".formatted(label, escaped), values.apply(item));
    }
  }

  private void head(String name, String help) {
    text.append("# HELP weft_%1$s %2$s\n# TYPE weft_%1$s gauge\n".formatted(name, help));
  }

  private void sample(String name, String labels, Number value) {
    text.append("weft_%s{application=\"%s\"%s} %s\n".formatted(name, application, labels, value));
  }
}
