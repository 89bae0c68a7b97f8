package io.weft.am.coordinator.common;

import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.ProgramMetrics;
import io.weft.core.control.Role;
import io.weft.core.job.ContainerShape;
import io.weft.core.net.Address;
import java.time.Duration;
import java.util.List;

/** Something that the coordinator is told. */
public sealed interface Event {
  /**
   * A frequent event that only updates figures. The coordinator records it at once, and acts on it
   * at the next tick.
   */
  sealed interface Routine extends Event {}

  /** An event about one container, which the job may no longer have. */
  sealed interface OfContainer extends Event {
    String container();
  }

  /** Time has passed. Due about ten times a second. */
  record Tick() implements Event {}

  /** YARN has accepted this master, which agents reach at the given address. */
  record Registered(Address address) implements Event {}

  /** No live node is large enough for a role's containers. They are being asked for again. */
  record RequestTooLarge(Role role, String reason) implements Event {}

  /** YARN has accepted a request that was too large before. */
  record RequestAccepted(Role role) implements Event {}

  /** YARN granted a container. {@code node} is the name by which it can be blacklisted. */
  record Granted(String container, String node, Role role) implements Event {}

  /** YARN has found one more container of an earlier master's. */
  record ContainerInherited(String container, String node) implements Event {}

  /** A container is gone, or could not be started. */
  record ContainerEnded(String container, Failure failure) implements OfContainer {}

  /** YARN will take a container back after {@code notice}. */
  record PreemptionNoticed(String container, Duration notice) implements OfContainer {}

  /** The cluster has this many nodes. */
  record NodesCounted(int nodes) implements Event {}

  /** An agent's report. If it came on a new link, the agent may have missed orders. */
  record Reported(Message.AgentReport report, boolean newLink) implements Event {}

  /** An agent passed on its task's heartbeat. */
  record HeartbeatReceived(String container, Message.TaskHeartbeat heartbeat)
      implements Routine, OfContainer {}

  /** A user's program reported its progress. */
  record MetricsReported(List<ProgramMetrics> metrics) implements Routine {}

  /** Rank 0 of a user's program wrote these lines. */
  record OutputWritten(String text) implements Routine {}

  /** An agent measured its container's processes. */
  record Measured(String container, Message.Usage usage) implements Routine, OfContainer {}

  /** This is what YARN would still grant the job. */
  record HeadroomReported(ContainerShape headroom) implements Routine {}

  /** The job cannot go on for long. It is to take a checkpoint, and then fail. */
  record FailureForeseen(String reason) implements Event {}

  /** A problem outside the coordinator that the user should know of. */
  record Warned(String message) implements Event {}

  /** An agent is alive. */
  record AgentHeard(String container) implements Routine, OfContainer {}

  /** The answer to {@link Action.Dump}. */
  record Dumped(String container, String threads) implements OfContainer {}

  /** The owner wants this many workers. */
  record ScaleAsked(int workers) implements Event {}

  /** The owner wants a checkpoint and then the end. */
  record StopAsked() implements Event {}

  /** The answer to {@link Action.MakeFolder}. */
  record FolderMade(long id, String folder) implements Event {}

  /** The answer to {@link Action.Commit}. */
  record Committed(long id, CheckpointRef checkpoint) implements Event {}

  /** All but the newest {@code --checkpoints-kept} checkpoints have been removed. */
  record Pruned(List<String> removed) implements Event {}

  /** The action with this id failed. */
  record StorageFailed(long id, String reason) implements Event {}

  /** Something outside the coordinator means that the job must fail. */
  record Aborted(String reason) implements Event {}
}
