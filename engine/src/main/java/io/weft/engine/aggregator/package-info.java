/**
 * Training in rounds around one server, the aggregator, which holds the model's state and
 * checkpoints it. Both sides of passes are here, and boosting builds on the same parts.
 */
package io.weft.engine.aggregator;
