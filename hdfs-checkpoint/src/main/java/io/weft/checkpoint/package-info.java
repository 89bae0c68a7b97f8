/**
 * Atomic, checksummed checkpoints of named byte streams, on a Hadoop file system whose rename is
 * atomic.
 *
 * <p>Any process writes and reads files through {@link io.weft.checkpoint.CheckpointStore}. Only
 * the master makes them visible, through {@link io.weft.checkpoint.CheckpointWriter}, and only
 * while it holds the {@link io.weft.checkpoint.FencedFolder}.
 */
package io.weft.checkpoint;
