package io.weft.engine.gradient;

import io.weft.engine.input.LaneBatch;
import io.weft.ps.table.GroupKeys;
import java.util.List;

/**
 * The batches that are pulled and pushed as one. In sync mode they are one step of a subtree of the
 * {@link io.weft.ps.protocol.LaneTree}; otherwise there is one batch.
 *
 * @param span the lanes covered from {@code lane} on, which may reach past the job's last lane
 * @param batches one for each of those lanes that the job has
 * @param keys those of all the batches, which have {@linkplain LaneBatch#join joined} them if there
 *     are several
 */
record LaneRun(int lane, int span, long number, List<LaneBatch> batches, GroupKeys keys) {}
