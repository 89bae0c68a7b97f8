package io.weft.simulation;

import io.weft.core.ExitCodes;
import io.weft.core.FatalException;
import io.weft.core.control.Failure;
import io.weft.core.control.HeartbeatInterval;
import io.weft.core.control.Message;
import io.weft.core.control.ServerProgress;
import io.weft.core.control.TaskState;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.LaneScores;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** One incarnation of a server or a worker: a control thread, and one for work that takes time. */
abstract class TaskProgram extends Program {
  final Agent agent;
  final long incarnation;
  final Strand control = newStrand();
  final Strand work = newStrand();
  final ProgressMonitor monitor = new ProgressMonitor(() -> work.now() * 1_000_000);
  final long pulseEvery;
  private Failure lastWords = new Failure(Failure.Kind.CRASH, ExitCodes.inWords(Agent.SIGKILL), "");

  /** The vitals as they will be at the end of the pause under way, if there is one. */
  private Message.TaskHeartbeat paused;

  private long pausedUntil;
  private final List<LaneScores> glances = new ArrayList<>();

  TaskProgram(Agent agent, long incarnation) {
    super(agent.application, agent.node, "%s#%x".formatted(agent.task, incarnation));
    this.agent = agent;
    this.incarnation = incarnation;
    pulseEvery = HeartbeatInterval.period(application.settings).toMillis();
    control.after(world.startDelay(), this::start);
  }

  abstract void start();

  abstract void onOrders(Message.Orders orders);

  final void deliver(Message.Orders orders) {
    control.after(1, () -> onOrders(orders));
  }

  /** Dies of a fault. */
  final void crash() {
    world.troubles.onHarmed(agent.task);
    kill();
  }

  final void crash(Failure why) {
    lastWords = why;
    crash();
  }

  /** A process in a system call can outlive SIGKILL, and meanwhile its agent waits. */
  final void killSlowly(long delay) {
    world.scheduler.after(delay, this::kill);
  }

  /** Lets time pass in the middle of the working thread's code. */
  final void spend(long time) {
    if (time == 0) {
      return;
    }
    Message.TaskHeartbeat[] atEnd = new Message.TaskHeartbeat[1];
    work.emit(
        () -> {
          paused = atEnd[0];
          pausedUntil = world.now() + time;
          if (this instanceof WorkerProgram) {
            world.lastWorked = Math.max(world.lastWorked, pausedUntil);
          }
        });
    work.pause(time);
    atEnd[0] = monitor.heartbeat(incarnation, null);
    glances.addAll(atEnd[0].glances());
  }

  final void report(Strand from, TaskState state) {
    from.emit(() -> tell(new Message.TaskReport(incarnation, state)));
  }

  /** The real code has run ahead, so during a pause the vitals are wound back to the present. */
  final void pulse(ServerProgress progress) {
    boolean resting = world.now() >= pausedUntil;
    Message.TaskHeartbeat now = resting ? monitor.heartbeat(incarnation, progress) : paused;
    long stuck = Math.max(0, now.stuckMillis() - Math.max(0, pausedUntil - world.now()));
    glances.addAll(resting ? now.glances() : List.of());
    tell(
        new Message.TaskHeartbeat(
            incarnation,
            stuck,
            now.busyMillis(),
            now.beats(),
            now.rows(),
            progress,
            List.copyOf(glances),
            now.silentLinks(),
            now.address()));
    glances.clear();
  }

  @Override
  final void onDeath() {
    agent.thread.after(world.between(2, 30), () -> agent.onExit(lastWords));
  }

  @Override
  final void onThrown(Strand strand, RuntimeException thrown) {
    if (thrown instanceof FatalException) {
      strand.emit(
          () -> crash(new Failure(Failure.Kind.FATAL, "cannot go on", thrown.getMessage())));
    } else if (thrown instanceof UncheckedIOException) {
      strand.emit(
          () ->
              crash(
                  new Failure(
                      Failure.Kind.CRASH, "threw UncheckedIOException", thrown.getMessage())));
    } else {
      super.onThrown(strand, thrown);
    }
  }

  private void tell(Message message) {
    agent.thread.after(1, () -> agent.onTaskMessage(this, message));
  }
}
