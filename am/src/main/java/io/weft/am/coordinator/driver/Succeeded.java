package io.weft.am.coordinator.driver;

import io.weft.am.coordinator.common.StagedResult;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The product is staged, and only publishing is left. */
public record Succeeded(
    StagedResult product,
    @Nullable String sha256,
    @Nullable Map<String, Number> validation,
    List<Long> rowsPerEpoch,
    long badRows) {}
