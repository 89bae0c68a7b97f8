/**
 * The aggregator's and the workers' code for boosting, and XGBoost itself through xgboost4j. That
 * library is an add-on, so {@link io.weft.engine.boost.BoostedTrees}, which the client loads, must
 * work without it until it trains or predicts.
 */
package io.weft.engine.boost;
