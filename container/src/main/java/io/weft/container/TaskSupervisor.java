package io.weft.container;

import io.netty.buffer.ByteBuf;
import io.weft.container.host.ContainerEnvironment;
import io.weft.container.host.ProcessReaper;
import io.weft.container.host.Supervisor;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.net.Link;
import io.weft.core.net.NoFreePortException;
import io.weft.core.net.Ports;
import io.weft.core.net.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a built-in task's one process. */
// A future's callback only hands over to the agent's thread, where failures are caught.
@SuppressWarnings("FutureReturnValueIgnored")
final class TaskSupervisor implements Supervisor, Link.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(TaskSupervisor.class);

  private final TaskCommand command;
  private final Transport transport;
  private final Uplink master;

  /** Where the task finds its agent; 0 if no port was free, and then no task ever starts. */
  private int port;

  private Message.@Nullable Orders orders;
  private Message.@Nullable Tokens tokens;
  private @Nullable TaskProcess process;

  /** Why {@link #process} ended, or why none can start. */
  private @Nullable Failure failure;

  /** Opens the port for the task. */
  TaskSupervisor(TaskCommand command, Transport transport, Uplink master) throws IOException {
    this.command = command;
    this.transport = transport;
    this.master = master;
    try {
      port =
          transport
              .listen(
                  Ports.of(ContainerEnvironment.name(), command.job().settings()).onLoopback(),
                  this)
              .port();
    } catch (NoFreePortException e) {
      LOG.error("{}", e.getMessage());
      failure = Supervisor.failureOf(e);
    }
  }

  @Override
  public TaskSnapshot snapshot() {
    return process == null
        ? new TaskSnapshot(0, 0, null, failure)
        : new TaskSnapshot(process.incarnation(), process.pid(), process.state, failure);
  }

  @Override
  public void onOrders(Message.Orders newOrders) {
    orders = newOrders;
    follow();
  }

  @Override
  public void onTokens(Message.Tokens fresh) {
    tokens = fresh;
    maybeSendTokens();
  }

  @Override
  public Optional<CompletableFuture<String>> dumpThreads() throws IOException {
    // A JVM that is still starting would die of the signal.
    return process == null || process.state == null || !process.isAlive()
        ? Optional.empty()
        : Optional.of(process.dumpThreads());
  }

  @Override
  public void onFrame(Link link, ByteBuf frame) {
    Message message = Message.read(frame);
    if (process == null || failure != null) {
      return;
    }
    if (message instanceof Message.TaskHeartbeat heartbeat
        && heartbeat.incarnation() == process.incarnation()) {
      master.send(heartbeat);
    } else if (message instanceof Message.FailureReport words
        && words.incarnation() == process.incarnation()) {
      process.lastWords = words.failure();
      process.kill();
    } else if (message instanceof Message.TaskReport task
        && task.incarnation() == process.incarnation()) {
      process.state = task.state();
      master.report();
      if (process.link == null) {
        process.link = link;
        maybeSendTokens();
        follow();
      }
    }
  }

  private void maybeSendTokens() {
    if (tokens != null && process != null && process.link != null) {
      tokens.sendOn(process.link);
    }
  }

  private void follow() {
    if (orders == null || port == 0) {
      return;
    }
    if (process != null && failure == null) {
      if (process.incarnation() != orders.incarnation()) {
        process.kill();
      } else if (process.link != null) {
        orders.sendOn(process.link);
      }
    } else if (orders.incarnation() > (process == null ? 0 : process.incarnation())) {
      start(orders.incarnation());
    }
  }

  private void start(long incarnation) {
    try {
      ProcessReaper reaper = ProcessReaper.of(incarnation);
      TaskProcess started =
          new TaskProcess(
              incarnation, Role.of(command.task()), command.forIncarnation(incarnation, port));
      started.onExit().thenRun(() -> transport.execute(() -> onExit(started, reaper)));
      process = started;
      failure = null;
      LOG.info("Started {} as process {}.", command.task(), started.pid());
      master.report();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void onExit(TaskProcess ended, ProcessReaper reaper) {
    failure = ended.failure();
    LOG.info("{} {}.", command.task(), failure.cause());
    master.report();
    // First, because what is left may hold memory or devices that the next process needs.
    reaper.close();
    follow();
  }
}
