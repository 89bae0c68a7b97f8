package io.weft.simulation.job.builtin;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.TaskState;
import io.weft.core.features.Encoding;
import io.weft.core.net.Pings;
import io.weft.core.task.Background;
import io.weft.core.task.Server;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedSocket;
import io.weft.simulation.cluster.SimulatedTask;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** The process of a real server, wired as {@code ServerTask} wires it. */
public final class SimulatedServer extends SimulatedTask implements SimulatedSocket.Receiver {
  /** Where a test can plant a defect: the server acts on other frames than the one that came. */
  public Function<ByteBuf, List<ByteBuf>> rewriteFrame = List::of;

  /** A job that has real servers. */
  public interface Job {
    Server newServer(
        SimulatedServer task, Encoding encoding, Background background, Server.Reporter reporter);

    /**
     * A server has a frame, which {@code handle} gives it. A kind may look on, for its invariants.
     */
    default void onFrame(
        SimulatedServer task, SimulatedSocket from, ByteBuf frame, Runnable handle) {
      handle.run();
    }
  }

  private final Job job;

  /** Null until the orders have an encoding, or are to serve. */
  private Server server;

  private int port;
  private Assignment.Serve assignment;
  private TaskState.Server state;

  public SimulatedServer(SimulatedAgent agent, long incarnation, Job job) {
    super(agent, incarnation);
    this.job = job;
  }

  /** Null while it starts. */
  public TaskState.Server state() {
    return state;
  }

  /** Its orders for {@link #generation}; null before any. */
  public Assignment.Serve assignment() {
    return assignment;
  }

  /** The newest generation that it was ordered to serve; 0 before any. */
  public long generation() {
    return assignment == null ? 0 : assignment.generation();
  }

  @Override
  public void start() {
    port = cluster.network.listen(control, this).port();
    control.every(
        Math.max(cluster.config.tick, heartbeatEvery / 4),
        () -> sendHeartbeat(server == null ? null : server.progress()));
    onState(0, new TaskState.Stage.Empty(), null);
  }

  @Override
  public void onOrders(Message.Orders orders) {
    if (orders.assignment() instanceof Assignment.Serve serve
        && serve.generation() > generation()) {
      assignment = serve;
    }
    if (server == null
        && (orders.encoding() != null || orders.assignment() instanceof Assignment.Serve)) {
      server = job.newServer(this, orders.encoding(), background(), this::onState);
      control.every(cluster.config.tick, server::onTick);
    }
    if (server != null) {
      server.onOrders(orders.assignment());
    }
  }

  @Override
  public void onPayload(SimulatedSocket socket, Object payload) {
    ByteBuf frame = (ByteBuf) payload;
    if (server == null) {
      socket.close();
    } else if (Pings.isPing(frame)) {
      server.onFrame(socket, frame);
    } else {
      job.onFrame(
          this,
          socket,
          frame,
          () -> rewriteFrame.apply(frame).forEach(each -> server.onFrame(socket, each)));
    }
  }

  @Override
  public void onClose(SimulatedSocket socket) {
    if (server != null) {
      server.onClose(socket);
    }
  }

  private Background background() {
    // The delay lets updates land between a snapshot and its writing.
    Executor other =
        step ->
            work.execute(
                () -> {
                  work.pause(cluster.diskDelay());
                  work.emit(step);
                });
    Executor own = outcome -> work.emit(() -> control.execute(outcome));
    return new Background(new SimulatedDisk(this), other, own, monitor);
  }

  private void onState(long generation, TaskState.Stage stage, TaskState.CutState cut) {
    state = new TaskState.Server(port, generation, stage, cut);
    report(control, state);
  }
}
