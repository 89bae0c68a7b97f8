package io.weft.am.coordinator;

import io.weft.core.job.ContainerShape;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps what the job's page shows beyond the status. It decides nothing. */
final class Chronicle {
  final Charts charts;
  final Waits waits;

  private final Context context;
  private final Roster roster;
  private final Crew crew;
  private final Timelines timelines;
  private final long began;

  Chronicle(Context context, Roster roster, Crew crew, Waits waits, @Nullable Journal journal) {
    this.context = context;
    this.roster = roster;
    this.crew = crew;
    Overview.Past past = journal == null ? null : journal.past();
    began = past == null ? context.wall() : past.began();
    charts = new Charts(context, past);
    timelines = new Timelines(context, past);
    this.waits = waits;
  }

  void onTick(double share, @Nullable Census census) {
    charts.maybeSample(share, census);
    timelines.reconcile(roster.all());
  }

  Overview.Past past() {
    return new Overview.Past(began, charts.curves(), charts.reported(), timelines.byTask());
  }

  Overview overview(
      JobStatus status, List<CheckpointRef> checkpoints, List<Summary.Recovery> recoveries) {
    Map<String, Overview.TaskDetail> tasks = new LinkedHashMap<>();
    for (Task task : roster.all()) {
      tasks.put(
          task.name,
          new Overview.TaskDetail(
              task.container().map(container -> container.residentBytes).orElse(0L),
              (long) ContainerShape.of(task.role, context.settings()).megabytes() << 20,
              task.container()
                  .filter(unused -> task.isRunning())
                  .map(container -> container.rate.perSecond())
                  .orElse(0L),
              crew.speedOf(task)));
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
