/**
 * Boosting with XGBoost. The aggregator forms the workers into a group, and each boosts in it until
 * the group ends or breaks. All native calls lie behind {@link
 * io.weft.engine.boost.BoostingLearner}, and {@link io.weft.engine.boost.BoostedTrees} can be made
 * where xgboost4j is absent.
 */
package io.weft.engine.boost;
