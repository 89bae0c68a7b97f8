package io.weft.ps.protocol;

import io.weft.ps.table.Parameters;

/**
 * The gradient of one batch from one lane or, in sync mode, the sum of one step's gradients over a
 * subtree of the {@link LaneTree}. Passing it on hands over {@code gradient}, which the receiver
 * may change or reuse.
 *
 * @param span the lanes covered from {@code lane} on: a power of two that divides {@code lane}. It
 *     may reach past the last lane.
 */
public record BatchGradient(
    int lane, int span, long batch, long rows, double loss, Parameters gradient) {}
