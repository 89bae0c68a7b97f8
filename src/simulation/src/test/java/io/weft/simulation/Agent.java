package io.weft.simulation;

import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.job.MasterAddress;
import java.util.List;

/** A container's first process, which follows orders as the real {@code Supervisor} does. */
final class Agent extends Program {
  static final int SIGKILL = 137;
  private static final long DUMP_TIME = 700;

  final Lease lease;
  final String task;
  final Strand thread = newStrand();
  private final MasterLink master;
  private Message.Orders orders;
  private TaskProgram process;
  private TaskState state;
  private Failure failure;
  private int exitCode = SIGKILL;

  Agent(Application application, Lease lease, String task, MasterAddress first) {
    super(application, lease.node, lease.id);
    this.lease = lease;
    this.task = task;
    master = new MasterLink(this, first);
    thread.after(
        world.startDelay(),
        () -> {
          master.onTick();
          thread.every(world.plan.tick, master::onTick);
        });
  }

  /** The newest process, alive or not; null before the first. */
  TaskProgram process() {
    return process;
  }

  int masterAttempt() {
    return master.attempt();
  }

  int exitCode() {
    return exitCode;
  }

  /** Says why the container can run no process, as when it cannot get its GPUs. */
  void disable(Failure why) {
    failure = why;
    world.troubles.onHarmed(task);
  }

  void exit(int code) {
    exitCode = code;
    kill();
  }

  boolean isDisabled() {
    return process == null && failure != null;
  }

  void report() {
    master.send(
        new Message.AgentReport(lease.id, task, 0, List.of(), incarnation(), 0, state, failure));
  }

  void onMessage(Message message) {
    if (message instanceof Message.Orders newer
        && (orders == null || newer.term() > orders.term())) {
      orders = newer;
      follow();
    } else if (message instanceof Message.Inspect request) {
      if (process == null || state == null || !process.isAlive()) {
        master.send(new Message.Answer(request.id(), false, task + " has no running process."));
      } else {
        String threads = process.canRun() ? "The stacks of " + task : task + " is stopped.";
        thread.after(DUMP_TIME, () -> master.send(new Message.Answer(request.id(), true, threads)));
      }
    }
  }

  void onTaskMessage(TaskProgram from, Message message) {
    if (from != process || failure != null) {
      return;
    }
    if (message instanceof Message.TaskReport report) {
      boolean first = state == null;
      state = report.state();
      report();
      if (first) {
        follow();
      }
    } else {
      master.send(message);
    }
  }

  void onExit(Failure why) {
    failure = why;
    report();
    follow();
  }

  @Override
  void onDeath() {
    if (process != null) {
      process.kill();
    }
  }

  private long incarnation() {
    return process == null ? 0 : process.incarnation;
  }

  private void follow() {
    if (process != null && failure == null) {
      if (process.incarnation != orders.incarnation()) {
        world.invariants.forEach(invariant -> invariant.onKillOrdered(process));
        process.killSlowly(world.killDelay());
      } else if (state != null) {
        process.deliver(orders);
      }
    } else if (orders.incarnation() > incarnation()) {
      process =
          lease.role == Role.SERVER
              ? new ServerProgram(this, orders.incarnation())
              : new WorkerProgram(this, orders.incarnation());
      state = null;
      failure = null;
      world.onTaskStart.accept(process);
      report();
    }
  }
}
