package io.weft.core.settings;

/** The optimizers that the servers have. */
public enum OptimizerKind {
  SGD(0.3),
  ADAGRAD(0.3),
  FTRL(0.1),
  ADAM(0.01);

  private final double defaultRate;

  OptimizerKind(double defaultRate) {
    this.defaultRate = defaultRate;
  }

  public double defaultRate() {
    return defaultRate;
  }
}
