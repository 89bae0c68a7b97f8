package io.weft.simulation.cluster;

import io.weft.core.ExitCodes;
import io.weft.core.FatalException;
import io.weft.core.control.Failure;
import io.weft.core.control.HeartbeatInterval;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.control.ServerProgress;
import io.weft.core.control.TaskState;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.LaneScores;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** One incarnation of a server or a worker: a control thread, and one for work that takes time. */
public abstract class SimulatedTask extends SimulatedProcess {
  public final SimulatedAgent agent;
  final long incarnation;
  public final SimulatedThread control = newThread();
  public final SimulatedThread work = newThread();
  public final ProgressMonitor monitor = new ProgressMonitor(() -> work.now() * 1_000_000);
  public final long heartbeatEvery;

  /** How many times longer than usual its computing takes. */
  public int slowness = 1;

  // Where a test can plant a defect in the task: in the orders that it hears, and what it reports.
  public UnaryOperator<Message.Orders> rewriteOrders = orders -> orders;
  public UnaryOperator<TaskState> rewriteReport = state -> state;

  // How its agent hears of it.
  Consumer<Message> onMessage;
  Consumer<Failure> onExit;

  private Failure exitReason =
      new Failure(Failure.Kind.CRASH, ExitCodes.inWords(SimulatedAgent.SIGKILL), "");

  /** The heartbeat as it will be at the end of the pause under way, if there is one. */
  private Message.TaskHeartbeat paused;

  private long pausedUntil;
  private final List<LaneScores> sampledScores = new ArrayList<>();

  public SimulatedTask(SimulatedAgent agent, long incarnation) {
    super(agent.application, agent.node, "%s#%x".formatted(agent.task, incarnation));
    this.agent = agent;
    this.incarnation = incarnation;
    heartbeatEvery = HeartbeatInterval.period(application.settings).toMillis();
    control.after(cluster.startDelay(), this::start);
  }

  public abstract void start();

  public abstract void onOrders(Message.Orders orders);

  final void deliver(Message.Orders orders) {
    control.after(1, () -> onOrders(rewriteOrders.apply(orders)));
  }

  /** Dies of a fault. */
  public final void crash() {
    cluster.faultLog.onHarmed(agent.task);
    kill();
  }

  public final void crash(Failure why) {
    exitReason = why;
    crash();
  }

  /** A process in a system call can outlive SIGKILL, and meanwhile its agent waits. */
  public final void killSlowly(long delay) {
    cluster.scheduler.after(delay, this::kill);
  }

  /** Lets time pass in the middle of the working thread's code. */
  public final void spend(long time) {
    if (time == 0) {
      return;
    }
    Message.TaskHeartbeat[] atEnd = new Message.TaskHeartbeat[1];
    work.emit(
        () -> {
          paused = atEnd[0];
          pausedUntil = cluster.now() + time;
          if (agent.container.role == Role.WORKER) {
            cluster.lastWorked = Math.max(cluster.lastWorked, pausedUntil);
          }
        });
    work.pause(time);
    atEnd[0] = monitor.heartbeat(incarnation, null);
    sampledScores.addAll(atEnd[0].sampledScores());
  }

  public final void report(SimulatedThread from, TaskState state) {
    from.emit(() -> tell(new Message.TaskReport(incarnation, rewriteReport.apply(state))));
  }

  /** The real code has run ahead, so during a pause the heartbeat is wound back to the present. */
  public final void sendHeartbeat(ServerProgress progress) {
    boolean resting = cluster.now() >= pausedUntil;
    Message.TaskHeartbeat now = resting ? monitor.heartbeat(incarnation, progress) : paused;
    long stuck = Math.max(0, now.stuckMillis() - Math.max(0, pausedUntil - cluster.now()));
    sampledScores.addAll(resting ? now.sampledScores() : List.of());
    tell(
        new Message.TaskHeartbeat(
            incarnation,
            stuck,
            now.busyMillis(),
            now.progressCount(),
            now.rows(),
            progress,
            List.copyOf(sampledScores),
            now.silentLinks(),
            now.address()));
    sampledScores.clear();
  }

  @Override
  final void onDeath() {
    agent.thread.after(cluster.between(2, 30), () -> onExit.accept(exitReason));
  }

  @Override
  final void onThrown(SimulatedThread thread, RuntimeException thrown) {
    if (thrown instanceof FatalException) {
      thread.emit(
          () -> crash(new Failure(Failure.Kind.FATAL, "cannot go on", thrown.getMessage())));
    } else if (thrown instanceof UncheckedIOException) {
      thread.emit(
          () ->
              crash(
                  new Failure(
                      Failure.Kind.CRASH, "threw UncheckedIOException", thrown.getMessage())));
    } else {
      super.onThrown(thread, thrown);
    }
  }

  private void tell(Message message) {
    agent.thread.after(1, () -> onMessage.accept(message));
  }
}
