package io.weft.am.coordinator.status;

import io.weft.am.coordinator.builtin.LaneAssigner;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.am.coordinator.common.Overview;
import io.weft.am.coordinator.driver.InputStatistics;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.am.coordinator.tasks.WaitReasons;
import io.weft.core.job.ContainerShape;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps what the job's page shows beyond the status. It decides nothing. */
public final class DashboardData {
  public final Charts charts;
  public final WaitReasons waitReasons;

  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final LaneAssigner assigner;
  private final Timelines timelines;
  private final long began;

  public DashboardData(
      CoordinatorContext context,
      TaskRegistry registry,
      LaneAssigner assigner,
      WaitReasons waitReasons,
      @Nullable MasterSnapshot snapshot) {
    this.context = context;
    this.registry = registry;
    this.assigner = assigner;
    Overview.Past past = snapshot == null ? null : snapshot.past();
    began = past == null ? context.wall() : past.began();
    charts = new Charts(context, past);
    timelines = new Timelines(context, past);
    this.waitReasons = waitReasons;
  }

  public void onTick(double share, @Nullable InputStatistics statistics) {
    charts.maybeSample(share, statistics);
    timelines.reconcile(registry.all());
  }

  public Overview.Past past() {
    return new Overview.Past(began, charts.curves(), charts.reported(), timelines.byTask());
  }

  public Overview overview(
      JobStatus status, List<CheckpointRef> checkpoints, List<Summary.Recovery> recoveries) {
    Map<String, Overview.TaskDetail> tasks = new LinkedHashMap<>();
    for (Task task : registry.all()) {
      tasks.put(
          task.name,
          new Overview.TaskDetail(
              task.container().map(container -> container.residentBytes).orElse(0L),
              (long) ContainerShape.of(task.role, context.settings()).megabytes() << 20,
              task.container()
                  .filter(unused -> task.isRunning())
                  .map(container -> container.rate.perSecond())
                  .orElse(0L),
              assigner.speedOf(task)));
    }
    boolean ended = status.state().hasEnded();
    return new Overview(
        context.wall(),
        status,
        charts.rowsPerSecond(),
        ended ? null : charts.secondsLeft(),
        tasks,
        checkpoints.stream()
            .map(each -> new JobStatus.CheckpointStatus(each.step(), each.path()))
            .toList(),
        recoveries,
        past());
  }
}
