/**
 * A server's tables, with their optimizers and snapshots, and the weights and gradients of a batch.
 */
package io.weft.ps.table;
