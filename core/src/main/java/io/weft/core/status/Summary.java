package io.weft.core.status;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code summary.json} holds.
 *
 * @param rowsPerEpoch the rows that the servers applied in each epoch
 * @param validation {@code rows}, and the measures that suit the model's target
 * @param against the second model of an evaluation
 * @param better after an evaluation, the folder of the model with the lower loss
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
    @Nullable Map<String, Object> validation,
    @Nullable Rival against,
    @Nullable String better,
    @Nullable TrainingReport training,
    @Nullable Map<String, Double> phases,
    @Nullable String modelSha256,
    List<Recovery> recoveries) {

  /** The summary of a job that ended with no master left to write one. */
  public static Summary bare(String application, JobState state, String diagnostics) {
    return new Summary(
        application,
        state,
        diagnostics,
        List.of(),
        0,
        0,
        0,
        null,
        null,
        null,
        null,
        null,
        null,
        List.of());
  }

  /** These counts, for a job that has ended with no master left to say so. */
  public Summary endedAs(JobState end, String why) {
    return new Summary(
        application,
        end,
        why,
        rowsPerEpoch,
        badRows,
        skippedLines,
        rowsPerSecond,
        validation,
        against,
        better,
        training,
        phases,
        modelSha256,
        recoveries);
  }

  /** The model of {@code --against}, and how it did on the same rows. */
  public record Rival(String modelDir, String modelSha256, Map<String, Object> validation) {}

  /**
   * Those of a validation's measures that are one number, and the overall rates of its calibration.
   */
  public static Map<String, Number> numbersIn(Map<String, ?> validation) {
    Map<String, Number> numbers = new LinkedHashMap<>();
    validation.forEach(
        (name, value) -> {
          if (value instanceof Number number) {
            numbers.put(name, number);
          } else if (value instanceof Map<?, ?> parts
              && parts.get("predicted") instanceof Number predicted
              && parts.get("observed") instanceof Number observed) {
            numbers.put("predicted", predicted);
            numbers.put("observed", observed);
          }
        });
    return numbers;
  }

  /**
   * A fault that the job outlived.
   *
   * @param stalledMillis the longest time around it in which no batch was applied
   */
  public record Recovery(String task, String cause, long stalledMillis) {}
}
