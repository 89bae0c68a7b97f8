package io.weft.models.linear;

import io.weft.api.Setup;
import java.util.Map;

/** Least squares. */
public final class LinearRegression extends LinearModel {
  /** Momentum crosses the long valleys that correlated columns make, where AdaGrad crawls. */
  @Override
  public Map<String, String> defaults() {
    return Map.of("optimizer", "adam", "learning-rate", "0.02", "epochs", "20");
  }

  @Override
  public Loss loss(Setup setup) {
    return Loss.SQUARED;
  }
}
