package io.weft.models;

import io.weft.api.Setup;
import java.util.Map;

/** Least squares. */
final class Linear extends LinearModel {
  /** Momentum crosses the long valleys that correlated columns make, where AdaGrad crawls. */
  @Override
  public Map<String, String> defaults() {
    return Map.of("optimizer", "adam", "learning-rate", "0.02", "epochs", "20");
  }

  @Override
  Loss loss(Setup setup) {
    return Loss.SQUARED;
  }
}
