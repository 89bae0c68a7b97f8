package io.weft.container;

import com.google.common.base.Throwables;
import io.netty.buffer.ByteBuf;
import io.weft.core.FatalException;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.control.ServerProgress;
import io.weft.core.control.TaskState;
import io.weft.core.net.Address;
import io.weft.core.net.JobSecret;
import io.weft.core.net.Link;
import io.weft.core.net.NoFreePortException;
import io.weft.core.net.Transport;
import io.weft.core.task.ProgressMonitor;
import io.weft.models.BadModelException;
import io.weft.models.gpu.GpuFault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A built-in task's side of the link to its agent, which brings orders and tokens and takes reports
 * and heartbeats. The process halts as soon as the link closes, so a task never outlives its agent.
 * Any thread may call it; what arrives is handled on the {@code control} thread.
 */
final class AgentLink implements Link.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(AgentLink.class);
  private static final Duration WAIT_TO_BE_KILLED = Duration.ofSeconds(2);
  private static final int QUOTED_LINES = 20;

  private final Role role;
  private final long incarnation;
  private final JobSecret secret;
  private final Transport control;
  private final ProgressMonitor monitor = new ProgressMonitor(System::nanoTime);
  private final CompletableFuture<Link> link = new CompletableFuture<>();
  private volatile Consumer<Message.Orders> onOrders = orders -> {};

  AgentLink(Role role, long incarnation, JobSecret secret) {
    this.role = role;
    this.incarnation = incarnation;
    this.secret = secret;
    this.control = newTransport("control");
  }

  /** Blocks until the link is open. */
  void connect(int agentPort) {
    control.dial(new Address("localhost", agentPort), this);
    link.join();
  }

  Transport control() {
    return control;
  }

  Transport newTransport(String threadName) {
    return new Transport(threadName, secret, this::die);
  }

  ProgressMonitor monitor() {
    return monitor;
  }

  /** Announces the task. From then on orders come, on the control thread. */
  void begin(TaskState first, Consumer<Message.Orders> listener) {
    onOrders = listener;
    report(first);
  }

  void report(TaskState state) {
    new Message.TaskReport(incarnation, state).sendOn(link.join());
  }

  void sendHeartbeat(@Nullable ServerProgress progress) {
    monitor.heartbeat(incarnation, progress).sendOn(link.join());
  }

  /** Tells the agent why, and ends the process. The agent answers by killing it. */
  @SuppressWarnings("FutureReturnValueIgnored")
  void die(Throwable cause) {
    try {
      LOG.error("The task failed.", cause);
      CompletableFuture.runAsync(
          AgentLink::halt,
          CompletableFuture.delayedExecutor(WAIT_TO_BE_KILLED.toMillis(), TimeUnit.MILLISECONDS));
      new Message.FailureReport(incarnation, explain(cause, role))
          .sendOn(link.get(0, TimeUnit.SECONDS));
    } catch (Throwable unreported) {
      halt();
    }
  }

  @Override
  public void onOpen(Link opened) {
    link.complete(opened);
  }

  @Override
  public void onFrame(Link from, ByteBuf frame) {
    Message message = Message.read(frame);
    if (message instanceof Message.Orders orders) {
      onOrders.accept(orders);
    } else if (message instanceof Message.Tokens tokens) {
      try {
        UserGroupInformation.getCurrentUser().addCredentials(secret.unseal(tokens.sealed()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public void onClose(Link closed) {
    LOG.warn("Exiting: the link to the agent has closed.");
    halt();
  }

  static Failure explain(Throwable cause, Role role) {
    if (Throwables.getRootCause(cause) instanceof NoFreePortException usedUp) {
      return Failure.noFreePort(usedUp);
    }
    if (cause instanceof FatalException || cause instanceof BadModelException) {
      return new Failure(Failure.Kind.FATAL, "cannot go on", String.valueOf(cause.getMessage()));
    }
    if (cause instanceof GpuFault fault) {
      String detail = String.valueOf(fault.getMessage());
      return switch (fault.kind()) {
        case OUT_OF_MEMORY -> new Failure(Failure.Kind.OVER_LIMIT, "ran out of GPU memory", detail);
        case DEVICE -> new Failure(Failure.Kind.NODE, "had a CUDA error", detail);
        default -> new Failure(Failure.Kind.CRASH, "had a CUDA error", detail);
      };
    }
    if (Throwables.getRootCause(cause) instanceof OutOfMemoryError e
        && String.valueOf(e.getMessage()).contains("direct")) {
      return Failure.outOfMemory("direct memory", role);
    }
    String trace =
        Throwables.getStackTraceAsString(cause)
            .lines()
            .limit(QUOTED_LINES)
            .collect(Collectors.joining("\n"));
    return cause instanceof LinkageError
        ? new Failure(
            Failure.Kind.FATAL, "lacks a class or a library; see --jars and --native-libs", trace)
        : new Failure(Failure.Kind.CRASH, "threw " + cause.getClass().getSimpleName(), trace);
  }

  private static void halt() {
    Runtime.getRuntime().halt(1);
  }
}
