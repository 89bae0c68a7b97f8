package io.weft.core.framework;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One process to start.
 *
 * @param isAwaited whether the container's part is done only once this process has ended. Any other
 *     process only serves, and is stopped when it is no longer needed
 */
public record Launch(
    boolean isAwaited,
    int rank,
    int worldSize,
    List<String> command,
    Map<String, String> environment) {
  /** A copy with these variables added. A variable that is already set keeps its value. */
  public Launch with(Map<String, String> defaults) {
    Map<String, String> variables = new HashMap<>(defaults);
    variables.putAll(environment);
    return new Launch(isAwaited, rank, worldSize, command, variables);
  }

  Launch serving() {
    return new Launch(false, rank, worldSize, command, environment);
  }
}
