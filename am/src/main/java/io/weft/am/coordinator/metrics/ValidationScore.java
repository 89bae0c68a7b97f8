package io.weft.am.coordinator.metrics;

import java.util.Map;

/**
 * How a model did on the validation rows.
 *
 * @param loss lower is better
 * @param figures the summary's {@code validation}
 * @param constant the figures of the one prediction for all rows that has the lowest loss on them
 */
public record ValidationScore(
    double loss, Map<String, Object> figures, Map<String, Number> constant) {
  /** True if there is no constant to compare with. */
  public boolean beatsConstant() {
    Number lowest = constant.getOrDefault("logloss", constant.get("rmse"));
    return lowest == null || loss < lowest.doubleValue();
  }
}
