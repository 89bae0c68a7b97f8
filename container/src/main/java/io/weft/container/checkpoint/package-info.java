/**
 * Finds the checkpoints that a user's program has finished on this node, and carries them and its
 * output to and from the job's folders.
 */
package io.weft.container.checkpoint;
