package io.weft.data;

/**
 * What parsing a whole lane found.
 *
 * @param blockRows the number of rows in each of the lane's blocks; not to be changed
 * @param hasZeroLabel whether a binary label was written as 0
 * @param hasMinusOneLabel whether a binary label was written as -1
 */
public record LaneSurvey(int[] blockRows, boolean hasZeroLabel, boolean hasMinusOneLabel) {}
