package io.weft.core.status;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * The job that made a model. It is saved with the model, so the components' names are part of that
 * format.
 *
 * @param created in ISO 8601
 * @param rows in one epoch
 * @param epochs those that the model has had
 * @param updates those that this job applied to it
 * @param rowsPerUpdate their mean size
 * @param settings as in {@link TrainingReport}
 */
public record ModelOrigin(
    String application,
    String created,
    List<String> input,
    long rows,
    int epochs,
    long updates,
    double rowsPerUpdate,
    Map<String, String> settings) {
  /** A time in milliseconds since 1970, as {@link #created} has it. */
  public static String timeOf(long millis) {
    return Instant.ofEpochSecond(millis / 1000).toString();
  }
}
