package io.weft.am.coordinator.common;

import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import io.weft.core.status.TrainingReport;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that the coordinator has to show of a job, but for its events. Of bounded size. The
 * components' names are those of the page's JSON, and times are milliseconds since 1970.
 *
 * @param secondsLeft null where the job's pace cannot be told
 * @param reportedAt when a user's program last reported; null if it has not
 * @param notFinite those of its values that are NaN or infinite, by name
 * @param tasks by name
 * @param checkpoints those that are kept, newest first
 * @param training null unless Weft trains a model, and has read the input
 */
public record Overview(
    long time,
    JobStatus status,
    long rowsPerSecond,
    @Nullable Long secondsLeft,
    @Nullable Long reportedAt,
    Map<String, String> notFinite,
    Map<String, TaskDetail> tasks,
    List<JobStatus.CheckpointStatus> checkpoints,
    List<Summary.Recovery> recoveries,
    @Nullable TrainingReport training,
    Past past) {

  /**
   * What a task's status does not say.
   *
   * @param speed below 1 for a straggler: its share of the other workers' speed
   * @param silentSeconds for how long it has been silent or frozen; 0 for a task that is well
   */
  public record TaskDetail(
      long residentBytes, long memoryBytes, long rowsPerSecond, double speed, long silentSeconds) {}

  /**
   * The job's history for its page, which the snapshot passes on to a later master.
   *
   * @param curves {@code loss}, {@code validation} and {@code rowsPerSecond}
   * @param reported a curve for each value that a user's program reports
   * @param timelines by task
   * @param phases the milliseconds spent on each kind of work
   */
  public record Past(
      long began,
      Map<String, List<Point>> curves,
      Map<String, List<Point>> reported,
      Map<String, List<Span>> timelines,
      Map<String, Long> phases) {}

  /** The mean of some samples, of which the first was taken at the given time. */
  public record Point(long time, double value, int samples) {}

  /** A stretch of a task's timeline, which lasts until the task's next span begins. */
  public record Span(long from, TaskActivity doing) {}

  /** What a task was doing. */
  public enum TaskActivity {
    WAITING,
    STARTING,
    RUNNING,
    DOWN,
    GONE
  }
}
