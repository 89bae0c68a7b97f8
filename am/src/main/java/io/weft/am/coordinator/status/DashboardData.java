package io.weft.am.coordinator.status;

import io.weft.am.coordinator.checkpoints.CompletedCheckpoints;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Overview;
import io.weft.am.coordinator.driver.JobDriver;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.job.ContainerShape;
import io.weft.core.status.JobStatus;
import java.util.LinkedHashMap;
import java.util.Map;

/** Keeps what the job's page shows beyond the status. It decides nothing. */
public final class DashboardData {
  public final Charts charts;

  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final JobDriver driver;
  private final CompletedCheckpoints completed;
  private final Timelines timelines;
  private final long began;

  public DashboardData(
      CoordinatorContext context,
      TaskRegistry registry,
      JobDriver driver,
      CompletedCheckpoints completed,
      Overview.Past past) {
    this.context = context;
    this.registry = registry;
    this.driver = driver;
    this.completed = completed;
    began = past.began();
    charts = new Charts(context, past);
    timelines = new Timelines(context, past);
  }

  /** Brings the curves and timelines up to now. {@code share} is how much of the job is done. */
  public void sample(double share) {
    charts.maybeSample(share, driver.statistics());
    timelines.reconcile(registry.all());
  }

  public Overview.Past past() {
    return new Overview.Past(began, charts.curves(), charts.reported(), timelines.byTask());
  }

  public Overview overview(JobStatus status) {
    Map<String, Overview.TaskDetail> tasks = new LinkedHashMap<>();
    registry.all().forEach(task -> tasks.put(task.name, detailOf(task)));
    return new Overview(
        context.wall(),
        status,
        charts.rowsPerSecond(),
        status.state().hasEnded() ? null : charts.secondsLeft(),
        tasks,
        completed.all().stream()
            .map(each -> new JobStatus.CheckpointStatus(each.step(), each.path()))
            .toList(),
        context.recoveries().all(),
        past());
  }

  private Overview.TaskDetail detailOf(Task task) {
    return new Overview.TaskDetail(
        task.container().map(container -> container.residentBytes).orElse(0L),
        (long) ContainerShape.of(task.role, context.settings()).megabytes() << 20,
        task.isRunning() ? task.container().orElseThrow().rowRate.perSecond() : 0,
        driver.speedOf(task));
  }
}
