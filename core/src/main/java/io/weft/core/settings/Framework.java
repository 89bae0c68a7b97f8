package io.weft.core.settings;

/** The launch contracts that a user's own program can ask for. */
public enum Framework {
  PLAIN,
  PYTORCH,
  TENSORFLOW,
  MXNET,
  XGBOOST;

  /** Whether one process's death strands the others, so that all must start again. */
  public boolean isCollective() {
    return this != PLAIN;
  }

  public boolean takesServers() {
    return this == TENSORFLOW || this == MXNET;
  }
}
