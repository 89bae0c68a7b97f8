package io.weft.am.coordinator.common;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a job that has succeeded has made. Only publishing is left.
 *
 * @param sha256 of the model, if Weft trained one
 * @param validation null unless validation rows were scored
 */
public record JobResult(
    StagedResult staged,
    @Nullable String sha256,
    @Nullable Map<String, Number> validation,
    List<Long> rowsPerEpoch,
    long badRows,
    long skippedLines) {}
