/**
 * A worker's training rows. A {@link io.weft.data.cache.Dataset} parses its lanes into blocks,
 * keeps them in a {@link io.weft.data.cache.ParsedCache}, and serves their rows in an order that
 * depends only on the plan, the seed and the epoch.
 */
package io.weft.data.cache;
