package io.weft.core.control;

import org.jspecify.annotations.Nullable;

/**
 * One start of a user's program in one container.
 *
 * @param id larger for each new run
 * @param rank the container's place among those of its role
 * @param restarts how many starts of the job's program came before, as this rank counts them
 * @param checkpoint what to restore first; null on a first start
 * @param step that checkpoint's
 */
public record RunSpec(long id, int rank, int restarts, @Nullable String checkpoint, long step) {}
