package io.weft.core.storage;

/**
 * One file of a saved model. The components' names are part of the stored format.
 *
 * @param firstPartition the first of the partitions whose keys it has
 * @param endPartition one past the last of them
 */
public record ModelFile(
    String name, long bytes, String sha256, int firstPartition, int endPartition) {}
