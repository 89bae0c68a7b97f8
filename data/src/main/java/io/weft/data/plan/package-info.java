/**
 * Who reads which rows. The client lists the input once, into an {@link
 * io.weft.data.plan.InputPlan} or, for a user's program, {@link io.weft.data.plan.RankShares}. From
 * that list every process works out the same shares of the files.
 */
package io.weft.data.plan;
