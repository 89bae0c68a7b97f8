package io.weft.simulation.job.builtin;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.TaskState;
import io.weft.core.net.Pings;
import io.weft.core.task.Background;
import io.weft.ps.server.ParameterServer;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedSocket;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.job.gradient.CountingTrainer;
import io.weft.simulation.job.gradient.ServerRequest;
import java.util.List;
import java.util.concurrent.Executor;

/** The real parameter server, wired as {@code ServerTask} wires it, with a tap on its requests. */
public final class SimulatedServer extends SimulatedTask implements SimulatedSocket.Receiver {
  private ParameterServer server;
  private int port;
  private Assignment.Serve assignment;
  private TaskState.Server state;

  public SimulatedServer(SimulatedAgent agent, long incarnation) {
    super(agent, incarnation);
  }

  /** Null while it starts. */
  public TaskState.Server state() {
    return state;
  }

  /** The newest generation that it was ordered to serve; 0 before any. */
  public long generation() {
    return assignment == null ? 0 : assignment.generation();
  }

  @Override
  public void start() {
    // The delay lets updates land between a snapshot and its writing.
    Executor other =
        job ->
            work.execute(
                () -> {
                  work.pause(cluster.diskDelay());
                  work.emit(job);
                });
    Executor own = outcome -> work.emit(() -> control.execute(outcome));
    server =
        new ParameterServer(
            CountingTrainer.TABLES,
            application.settings,
            shard -> {},
            new Background(new SimulatedDisk(this), other, own, monitor),
            this::onState);
    port = cluster.network.listen(control, this).port();
    control.every(cluster.config.tick, server::onTick);
    control.every(
        Math.max(cluster.config.tick, heartbeatEvery / 4), () -> sendHeartbeat(server.progress()));
    onState(0, new TaskState.Stage.Empty(), null);
  }

  @Override
  public void onOrders(Message.Orders orders) {
    if (orders.assignment() instanceof Assignment.Serve serve
        && serve.generation() > generation()) {
      assignment = serve;
    }
    server.onOrders(orders.assignment());
  }

  @Override
  public void onPayload(SimulatedSocket socket, Object payload) {
    ByteBuf frame = (ByteBuf) payload;
    if (Pings.isPing(frame)) {
      server.onFrame(socket, frame);
      return;
    }
    ServerRequest request = ServerRequest.parse(frame, assignment);
    boolean[] refused = {false};
    socket.tap(reply -> refused[0] |= ServerRequest.isRefusal(reply));
    server.onFrame(socket, frame);
    log(refused[0] ? List.of("refuses", request) : request);
    if (!refused[0]) {
      cluster.invariants.forEach(invariant -> invariant.onTaken(this, request));
    } else {
      cluster.onRefused.accept(this, request);
    }
  }

  @Override
  public void onClose(SimulatedSocket socket) {
    server.onClose(socket);
  }

  private void onState(long generation, TaskState.Stage stage, TaskState.CutState cut) {
    state = new TaskState.Server(port, generation, stage, cut);
    report(control, state);
  }
}
