package io.weft.core.status;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code summary.json} holds.
 *
 * @param rowsPerEpoch the rows that the servers applied in each epoch
 * @param validation {@code rows}, and the measures that suit the model's target
 * @param skippedLines the comments and other lines of a table that are no rows
 * @param training null unless Weft trained a model, and in a summary of release 0.1.0
 * @param phases the seconds that each of the job's phases took, in order; null as {@code training}
 *     is
 */
public record Summary(
    String application,
    JobState state,
    String diagnostics,
    List<Long> rowsPerEpoch,
    long badRows,
    long skippedLines,
    long rowsPerSecond,
    @Nullable Map<String, Number> validation,
    @Nullable TrainingReport training,
    @Nullable Map<String, Double> phases,
    @Nullable String modelSha256,
    List<Recovery> recoveries) {

  /** The summary of a job that ended with no master left to write one. */
  public static Summary bare(String application, JobState state, String diagnostics) {
    return new Summary(
        application, state, diagnostics, List.of(), 0, 0, 0, null, null, null, null, List.of());
  }

  /**
   * A fault that the job outlived.
   *
   * @param stalledMillis the longest time around it in which no batch was applied
   */
  public record Recovery(String task, String cause, long stalledMillis) {}
}
