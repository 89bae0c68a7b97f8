/** Scores validation rows with a model, and adds up the metrics. */
package io.weft.engine.validation;
