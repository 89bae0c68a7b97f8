package io.weft.core.control;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far one container is with one run of a user's program.
 *
 * <pre>
 * Restoring -> Ready -> Running -> Ended
 * Restoring -> Damaged
 * Restoring, Damaged, Ready -> Ended, when the master halts the run
 * </pre>
 */
public sealed interface RunStage {
  /** The cluster with which the run's processes were started, if they were. */
  default Optional<ClusterSpec> startedIn() {
    return this instanceof Running running
        ? Optional.of(running.cluster())
        : Optional.ofNullable(this instanceof Ended ended ? ended.cluster() : null);
  }

  /** Copying the checkpoint to the local disk. */
  record Restoring() implements RunStage {}

  /** The checkpoint is not whole. */
  record Damaged(String why) implements RunStage {}

  /** Holds these ports free, and waits to be told the cluster. */
  record Ready(List<Integer> ports) implements RunStage {}

  /** The processes have been started. */
  record Running(ClusterSpec cluster) implements RunStage {}

  /**
   * The run is over, though its steps and output can still be copied.
   *
   * @param cluster null if it was halted before its processes started
   */
  record Ended(@Nullable ClusterSpec cluster, ProgramExit exit) implements RunStage {}
}
