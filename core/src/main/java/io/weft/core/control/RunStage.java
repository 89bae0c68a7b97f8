package io.weft.core.control;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far one container is with one run of a user's program. The agent's {@code ProgramRun} lists
 * the transitions.
 */
public sealed interface RunStage {
  /** The cluster with which the run's processes were started, if they were. */
  default Optional<ClusterSpec> startedIn() {
    return Optional.ofNullable(cluster());
  }

  /** The stages that have a cluster override this. */
  default @Nullable ClusterSpec cluster() {
    return null;
  }

  /** Copying the checkpoint to the local disk. */
  record Restoring() implements RunStage {}

  /** The checkpoint is not whole. */
  record Damaged(String why) implements RunStage {}

  /** Holds these ports free, and waits to be told the cluster. */
  record Ready(List<Integer> ports) implements RunStage {}

  /** The container cannot take part. Its report has this failure too. */
  record NoFreePort(Failure failure) implements RunStage {}

  /** The processes have been started. */
  record Running(ClusterSpec cluster) implements RunStage {}

  /** The processes are being asked to end, and may save first. */
  record Terminating(ClusterSpec cluster) implements RunStage {}

  /** The run is about to end, but the agent still has something to save first. */
  record Closing(ClusterSpec cluster) implements RunStage {}

  /**
   * The run is over, though its steps and output can still be copied.
   *
   * @param cluster null if it was halted before its processes started
   */
  record Ended(@Nullable ClusterSpec cluster, ProgramExit exit) implements RunStage {}
}
