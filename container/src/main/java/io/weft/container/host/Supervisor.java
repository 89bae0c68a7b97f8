package io.weft.container.host;

import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.TaskState;
import io.weft.core.net.NoFreePortException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Makes what runs in the container match the master's orders. On the agent's thread. */
public interface Supervisor {
  /** The failure of a task that could not start for want of a port. Another node may have one. */
  static Failure failureOf(NoFreePortException e) {
    return new Failure(Failure.Kind.NODE, "found no free port", String.valueOf(e.getMessage()));
  }

  /** The parts of a {@link Message.AgentReport} that are about the task. */
  record TaskSnapshot(
      long incarnation, long pid, @Nullable TaskState state, @Nullable Failure failure) {}

  /** A supervisor's way to the master. */
  interface Uplink {
    /** Says that the {@link TaskSnapshot} has changed. */
    void report();

    /** Returns false, having dropped the message, while there is no master. */
    boolean send(Message message);
  }

  TaskSnapshot snapshot();

  /** Each has a larger term than the one before. */
  void onOrders(Message.Orders orders);

  /** Empty if there is no process to ask. */
  Optional<CompletableFuture<String>> dumpThreads() throws IOException;

  /** The container's file has them already, but a process that runs has read that. */
  default void onTokens(Message.Tokens tokens) {}

  /** To be called several times a second. */
  default void onTick() {}
}
