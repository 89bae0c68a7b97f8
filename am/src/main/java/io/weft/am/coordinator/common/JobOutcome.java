package io.weft.am.coordinator.common;

import io.weft.core.status.JobEvent;
import io.weft.core.status.Summary;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a job ended.
 *
 * @param staged null unless the job succeeded
 */
public record JobOutcome(
    Summary summary, Overview overview, List<JobEvent> events, @Nullable StagedResult staged) {}
