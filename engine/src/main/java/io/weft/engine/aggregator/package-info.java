/**
 * Training in rounds around one server, the hub, which holds the model's state and checkpoints it.
 * Passes are here, and boosting builds on the same parts.
 */
package io.weft.engine.aggregator;
