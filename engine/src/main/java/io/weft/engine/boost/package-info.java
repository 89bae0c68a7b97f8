/**
 * XGBoost, through xgboost4j. Only {@link io.weft.engine.boost.BoostedTrees} may be loaded where
 * that library is absent.
 */
package io.weft.engine.boost;
