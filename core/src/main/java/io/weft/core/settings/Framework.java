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

  /**
   * Whether a lost worker may join MXNet's running group again. Weft cannot see which kvstore a
   * program uses, so this takes {@code --mode async} spelled out.
   */
  public static boolean isAsyncMxnet(Settings settings) {
    return settings.get(Options.FRAMEWORK) == MXNET
        && settings.has(Options.MODE)
        && settings.get(Options.MODE) == Mode.ASYNC;
  }
}
