package io.weft.core.storage;

import java.util.List;
import java.util.Map;

/**
 * What one parameter server has written of a model.
 *
 * @param keys how many each sparse table has there, by the table's name
 * @param pendingKeys those that {@code --min-count} has not yet admitted
 * @param expiredKeys those that {@code --expire-after} has dropped
 * @param partitionHashes the SHA-256 of each of its partitions, in order
 */
public record ModelPart(
    ModelFile weights,
    ModelFile state,
    Map<String, Long> keys,
    long pendingKeys,
    long expiredKeys,
    List<String> partitionHashes) {}
