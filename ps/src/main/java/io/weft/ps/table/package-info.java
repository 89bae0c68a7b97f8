/** Weights in primitive arrays: keys, partitions, optimizers, and the snapshots of checkpoints. */
package io.weft.ps.table;
