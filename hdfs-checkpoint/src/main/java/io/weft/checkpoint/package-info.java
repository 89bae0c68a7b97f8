/**
 * A job's folders on a Hadoop file system: atomic, checksummed checkpoints of named byte streams,
 * and the results in its output folder.
 *
 * <p>Any process writes and reads files through {@link io.weft.checkpoint.CheckpointStore}. Only
 * the holder of the {@link io.weft.checkpoint.FencedFolder} makes them visible, through {@link
 * io.weft.checkpoint.CheckpointWriter} and {@link io.weft.checkpoint.OutputPublisher}.
 */
package io.weft.checkpoint;
