/**
 * Training in rounds around one server, the aggregator, which holds the model's state and
 * checkpoints it. The aggregator's and the workers' code for passes over the rows, as in k-means,
 * is here, and boosting builds on the same parts.
 */
package io.weft.engine.aggregator;
