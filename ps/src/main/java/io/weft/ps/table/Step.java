package io.weft.ps.table;

/**
 * What an update is, apart from its gradient.
 *
 * @param number counts the model's updates from 1
 * @param rows how many rows the gradient is a sum over
 * @param remaining the share of the job that is left, from 1 down to 0, with which the learning
 *     rate falls
 */
public record Step(long number, long rows, double remaining) {}
