package io.weft.core.status;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What {@code status --json} prints.
 *
 * @param activity what the job is doing or waiting for, in words
 * @param waitingFor why the job lacks the tasks that it lacks
 * @param progress the share of all batches that has been applied, from 0 to 1
 * @param epoch the epoch under way, from 1; 0 before training
 * @param step the updates applied to the model
 * @param totalSteps the step at which a user's own program ends, if it has said so
 * @param rows the rows applied to the model, over all epochs
 * @param loss the mean training loss in the last whole epoch
 * @param metrics the last value of each name that a user's own program has reported, if finite
 * @param overdueCheckpoint null while checkpoints are committed in time
 * @param warnings what looks wrong now, such as a silent task, in sentences
 */
public record JobStatus(
    String application,
    JobState state,
    String trackingUrl,
    String activity,
    List<String> waitingFor,
    double progress,
    int epoch,
    int epochs,
    long step,
    @Nullable Long totalSteps,
    long rows,
    @Nullable Double loss,
    Map<String, Double> metrics,
    @Nullable CheckpointStatus checkpoint,
    @Nullable MasterStatus master,
    List<TaskStatus> tasks,
    @Nullable OverdueCheckpoint overdueCheckpoint,
    List<String> warnings) {
  /** A master of release 0.1.0 sends no warnings. */
  public JobStatus {
    warnings = Objects.requireNonNullElse(warnings, List.of());
  }

  /** The status of a job whose master has nothing to say: not yet started, or gone. */
  public static JobStatus bare(String application, JobState state, String url, String activity) {
    return new JobStatus(
        application,
        state,
        url,
        activity,
        List.of(),
        0,
        0,
        0,
        0,
        null,
        0,
        null,
        Map.of(),
        null,
        null,
        List.of(),
        null,
        List.of());
  }

  /** This status with the tracking URL, which only YARN knows. */
  public JobStatus withTrackingUrl(String url) {
    return new JobStatus(
        application,
        state,
        url,
        activity,
        waitingFor,
        progress,
        epoch,
        epochs,
        step,
        totalSteps,
        rows,
        loss,
        metrics,
        checkpoint,
        master,
        tasks,
        overdueCheckpoint,
        warnings);
  }

  /**
   * How far this says that the job had come, for a job whose master has since gone or is silent.
   */
  public JobStatus withoutMaster(JobState now, String doing) {
    return new JobStatus(
        application,
        now,
        trackingUrl,
        doing,
        List.of(),
        progress,
        epoch,
        epochs,
        step,
        totalSteps,
        rows,
        loss,
        metrics,
        checkpoint,
        null,
        now.hasEnded() ? tasks.stream().map(TaskStatus::killed).toList() : List.of(),
        null,
        List.of());
  }

  /**
   * A committed checkpoint.
   *
   * @param isVersion whether its step only counts the versions of a program's file or folder
   */
  public record CheckpointStatus(long step, String path, boolean isVersion) {}

  /**
   * A checkpoint that should have been committed by now.
   *
   * @param seconds since the first try at it began
   * @param reason what holds it up, as a clause
   */
  public record OverdueCheckpoint(long seconds, String reason) {}

  /** The ApplicationMaster's process. */
  public record MasterStatus(String host, long pid, int attempt) {}

  /**
   * A worker or a server.
   *
   * @param gpus the UUIDs of the {@code devices}
   * @param rows for a worker, the rows that its process has computed; for a server, those applied
   * @param ranks those of a user's own program that it runs, or last ran
   */
  public record TaskStatus(
      String name,
      JobState state,
      @Nullable String host,
      @Nullable String container,
      @Nullable Long agentPid,
      @Nullable Long pid,
      List<String> gpus,
      List<GpuStatus> devices,
      int restarts,
      long rows,
      List<Integer> lanes,
      List<Integer> ranks) {
    /** A master of release 0.1.0 sends no ranks. */
    public TaskStatus {
      ranks = Objects.requireNonNullElse(ranks, List.of());
    }

    private TaskStatus killed() {
      return new TaskStatus(
          name,
          state.hasEnded() ? state : JobState.KILLED,
          host,
          container,
          agentPid,
          pid,
          gpus,
          devices,
          restarts,
          rows,
          lanes,
          ranks);
    }
  }
}
