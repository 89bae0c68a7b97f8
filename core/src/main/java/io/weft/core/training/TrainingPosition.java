package io.weft.core.training;

import java.util.List;

/**
 * All that a server has applied. It is stored in each checkpoint, so its components' names are part
 * of that format.
 *
 * @param cursors for each lane, the number of its next batch
 * @param lossPerEpoch the summed training loss of each epoch that has begun
 */
public record TrainingPosition(
    List<Long> cursors, long updates, List<Long> rowsPerEpoch, List<Double> lossPerEpoch) {}
