package io.weft.container.contract;

import java.util.List;
import java.util.Map;

/**
 * One process to start.
 *
 * @param decides whether the container's part is done only once this has ended. Any other process
 *     serves, and is stopped when it is no longer needed
 */
public record Launch(
    boolean decides,
    int rank,
    int worldSize,
    List<String> command,
    Map<String, String> environment) {
  Launch serving() {
    return new Launch(false, rank, worldSize, command, environment);
  }
}
