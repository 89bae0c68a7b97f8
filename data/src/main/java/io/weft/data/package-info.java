/**
 * From files to rows. The client lists the input once into an {@link io.weft.data.InputPlan}, which
 * deals it into lanes. A worker reads its lanes through a {@link io.weft.data.Dataset}, which
 * parses LibSVM, CSV or Parquet into blocks, keeps them in a {@link io.weft.data.ParsedCache} and
 * serves their rows in an order that depends only on the plan, the seed and the epoch. {@link
 * io.weft.data.Scan} streams rows in the input's order instead, for prediction.
 */
package io.weft.data;
