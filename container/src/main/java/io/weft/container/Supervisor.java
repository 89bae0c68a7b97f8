package io.weft.container;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.net.Link;
import io.weft.core.net.Transport;
import io.weft.gpu.Gpu;
import io.weft.gpu.GpuException;
import io.weft.gpu.GpuLease;
import io.weft.gpu.GpuProbe;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the container's one process match the master's orders, and reports what it does. After
 * {@link #prepare} it runs on the agent's thread.
 */
// A future's callback only hands over to the agent's thread, where failures are caught.
@SuppressWarnings("FutureReturnValueIgnored")
final class Supervisor implements Link.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
  private static final Duration PROBE_DEADLINE = Duration.ofSeconds(60);
  private static final int LOG_BYTES = 1 << 19;

  /** Outside any container's folders, because every job on the node must meet in it. */
  private static final Path GPU_LOCKS = Path.of("/tmp/weft-gpu-locks");

  private final TaskCommand command;
  private final Transport transport;
  private final Consumer<Message> master;

  private int port;
  private @Nullable GpuLease lease;
  private Message.@Nullable Orders orders;
  private @Nullable TaskProcess process;

  /** Why {@link #process} ended or, if there is none, why there can be none. */
  private @Nullable Failure failure;

  Supervisor(TaskCommand command, Transport transport, Consumer<Message> master) {
    this.command = command;
    this.transport = transport;
    this.master = master;
  }

  /** Opens the port for the task, and takes the GPUs that every incarnation will have. */
  void prepare() throws IOException, GpuException {
    port = transport.listen("localhost", this).port();
    if (command.shape().gpus() > 0) {
      List<Gpu> visible = new GpuProbe(command.smallJava(), PROBE_DEADLINE).list();
      lease = GpuLease.take(visible, command.shape().gpus(), GPU_LOCKS);
    }
  }

  void disable(Failure why) {
    failure = why;
  }

  void report() {
    master.accept(
        new Message.AgentReport(
            TaskCommand.container(),
            command.task(),
            ProcessHandle.current().pid(),
            lease == null ? List.of() : lease.gpus().stream().map(Gpu::uuid).toList(),
            process == null ? 0 : process.incarnation(),
            process == null ? 0 : process.pid(),
            process == null ? null : process.state,
            failure));
  }

  void onOrders(Message.Orders newOrders) {
    if (orders == null || newOrders.term() > orders.term()) {
      orders = newOrders;
      follow();
    }
  }

  void inspect(Message.Inspect request) {
    if (request.subject() == Message.Inspect.Subject.LOGS) {
      String text =
          "== stdout ==\n%s== stderr ==\n%s"
              .formatted(
                  LogFile.whole(TaskProcess.STDOUT).tail(LOG_BYTES),
                  LogFile.whole(TaskProcess.STDERR).tail(LOG_BYTES));
      master.accept(new Message.Answer(request.id(), true, text));
    } else if (process == null || process.state == null || !process.isAlive()) {
      // A JVM that is still starting would die of the signal.
      master.accept(
          new Message.Answer(request.id(), false, command.task() + " has no running process."));
    } else {
      try {
        process
            .dumpThreads()
            .thenAcceptAsync(
                text -> master.accept(new Message.Answer(request.id(), true, text)), transport);
      } catch (IOException e) {
        master.accept(new Message.Answer(request.id(), false, e.toString()));
      }
    }
  }

  @Override
  public void onFrame(Link link, ByteBuf frame) {
    Message message = Message.read(frame);
    if (process == null || failure != null) {
      return;
    }
    if (message instanceof Message.Pulse pulse && pulse.incarnation() == process.incarnation()) {
      master.accept(pulse);
    } else if (message instanceof Message.LastWords words
        && words.incarnation() == process.incarnation()) {
      process.lastWords = words.failure();
      process.kill();
    } else if (message instanceof Message.TaskReport task
        && task.incarnation() == process.incarnation()) {
      process.state = task.state();
      report();
      if (process.link == null) {
        process.link = link;
        follow();
      }
    }
  }

  private void follow() {
    if (orders == null) {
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
      String gpus = lease == null ? "" : lease.cudaVisibleDevices();
      Sweeper sweeper = Sweeper.start(command.mark(incarnation));
      TaskProcess started =
          new TaskProcess(
              incarnation,
              Role.of(command.task()),
              command.forIncarnation(incarnation, port, gpus));
      started.onExit().thenRun(() -> transport.execute(() -> onExit(started, sweeper)));
      process = started;
      failure = null;
      LOG.info("Started {} as process {}.", command.task(), started.pid());
      report();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void onExit(TaskProcess ended, Sweeper sweeper) {
    failure = ended.failure();
    LOG.info("{} {}.", command.task(), failure.cause());
    report();
    // First, because what is left may hold memory or devices that the next process needs.
    sweeper.close();
    follow();
  }
}
