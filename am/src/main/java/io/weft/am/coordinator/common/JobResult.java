package io.weft.am.coordinator.common;

import io.weft.core.status.Summary;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a job that has succeeded has made. Only publishing is left.
 *
 * @param sha256 of the model, if Weft trained or evaluated one
 * @param validation null unless validation rows were scored
 * @param against as in {@link Summary}, and so is {@code better}
 */
public record JobResult(
    StagedResult staged,
    @Nullable String sha256,
    @Nullable Map<String, Object> validation,
    Summary.@Nullable Rival against,
    @Nullable String better,
    List<Long> rowsPerEpoch,
    long badRows,
    long skippedLines) {
  /** The result of any job but an evaluation. */
  public JobResult(
      StagedResult staged,
      @Nullable String sha256,
      @Nullable Map<String, Object> validation,
      List<Long> rowsPerEpoch,
      long badRows,
      long skippedLines) {
    this(staged, sha256, validation, null, null, rowsPerEpoch, badRows, skippedLines);
  }
}
