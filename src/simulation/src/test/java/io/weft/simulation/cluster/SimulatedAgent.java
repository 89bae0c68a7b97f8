package io.weft.simulation.cluster;

import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.TaskState;
import io.weft.core.job.MasterAddress;
import java.util.List;

/** A container's first process, which follows orders as the real {@code Supervisor} does. */
public final class SimulatedAgent extends SimulatedProcess {
  static final int SIGKILL = 137;
  private static final long DUMP_TIME = 700;

  public final YarnContainer container;
  public final String task;
  final SimulatedThread thread = newThread();
  private final SimulatedMasterLink master;
  private Message.Orders orders;
  private SimulatedTask process;
  private TaskState state;
  private Failure failure;
  private int exitCode = SIGKILL;

  SimulatedAgent(
      YarnApplication application, YarnContainer container, String task, MasterAddress first) {
    super(application, container.node, container.id);
    this.container = container;
    this.task = task;
    master = new SimulatedMasterLink(this, first);
    thread.after(
        cluster.startDelay(),
        () -> {
          master.onTick();
          thread.every(cluster.config.tick, master::onTick);
        });
  }

  /** The newest process, alive or not; null before the first. */
  public SimulatedTask process() {
    return process;
  }

  public int masterAttempt() {
    return master.attempt();
  }

  int exitCode() {
    return exitCode;
  }

  /** Says why the container can run no process, as when it cannot get its GPUs. */
  public void disable(Failure why) {
    failure = why;
    cluster.faultLog.onHarmed(task);
  }

  public void exit(int code) {
    exitCode = code;
    kill();
  }

  public boolean isDisabled() {
    return process == null && failure != null;
  }

  void report() {
    master.send(
        new Message.AgentReport(
            container.id, task, 0, List.of(), incarnation(), 0, state, failure));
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

  void onTaskMessage(SimulatedTask from, Message message) {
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
        cluster.invariants.forEach(invariant -> invariant.onKillOrdered(process));
        process.killSlowly(cluster.killDelay());
      } else if (state != null) {
        process.deliver(orders);
      }
    } else if (orders.incarnation() > incarnation()) {
      process = cluster.config.job.startTask(this, orders.incarnation());
      state = null;
      failure = null;
      cluster.onTaskStart.accept(process);
      report();
    }
  }
}
