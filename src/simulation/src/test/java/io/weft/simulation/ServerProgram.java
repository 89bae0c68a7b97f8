package io.weft.simulation;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.TaskState;
import io.weft.core.task.Background;
import io.weft.ps.ParameterServer;
import io.weft.ps.Pings;
import java.util.List;
import java.util.concurrent.Executor;

/** The real parameter server, wired as {@code ServerTask} wires it, with a tap on its requests. */
final class ServerProgram extends TaskProgram implements Socket.Receiver {
  private ParameterServer server;
  private int port;
  private Assignment.Serve duty;
  private TaskState.Server state;

  ServerProgram(Agent agent, long incarnation) {
    super(agent, incarnation);
  }

  /** Null while it starts. */
  TaskState.Server state() {
    return state;
  }

  /** The newest generation that it was ordered to serve; 0 before any. */
  long generation() {
    return duty == null ? 0 : duty.generation();
  }

  @Override
  void start() {
    // The delay lets updates land between a snapshot and its writing.
    Executor other =
        job ->
            work.execute(
                () -> {
                  work.pause(world.diskDelay());
                  work.emit(job);
                });
    Executor own = outcome -> work.emit(() -> control.execute(outcome));
    server =
        new ParameterServer(
            CountingTrainer.TABLES,
            application.settings,
            shard -> {},
            new Background(new TaskDisk(this), other, own, monitor),
            this::onState);
    port = world.network.listen(control, this).port();
    control.every(world.plan.tick, server::onTick);
    control.every(Math.max(world.plan.tick, pulseEvery / 4), () -> pulse(server.progress()));
    onState(0, new TaskState.Stage.Empty(), null);
  }

  @Override
  void onOrders(Message.Orders orders) {
    if (orders.assignment() instanceof Assignment.Serve serve
        && serve.generation() > generation()) {
      duty = serve;
    }
    server.onOrders(orders.assignment());
  }

  @Override
  public void onPayload(Socket socket, Object payload) {
    ByteBuf frame = (ByteBuf) payload;
    if (Pings.isPing(frame)) {
      server.onFrame(socket, frame);
      return;
    }
    Request request = Request.parse(frame, duty);
    boolean[] refused = {false};
    socket.tap(reply -> refused[0] |= Request.isRefusal(reply));
    server.onFrame(socket, frame);
    log(refused[0] ? List.of("refuses", request) : request);
    if (!refused[0]) {
      world.invariants.forEach(invariant -> invariant.onTaken(this, request));
    } else {
      world.onRefused.accept(this, request);
    }
  }

  @Override
  public void onClose(Socket socket) {
    server.onClose(socket);
  }

  private void onState(long generation, TaskState.Stage stage, TaskState.CutState cut) {
    state = new TaskState.Server(port, generation, stage, cut);
    report(control, state);
  }
}
