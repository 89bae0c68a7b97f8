package io.weft.simulation.job.builtin;

import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.TaskState;
import io.weft.core.net.Dialer;
import io.weft.core.net.Pings;
import io.weft.engine.worker.LinkMonitor;
import io.weft.engine.worker.Worker;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedJob;
import io.weft.simulation.cluster.SimulatedSocket;
import io.weft.simulation.cluster.SimulatedTask;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;

/** The process of a real worker, wired as {@code WorkerTask} wires it. */
public final class SimulatedWorker extends SimulatedTask {
  /** Where a test can plant a defect: the worker reads another row than the one that is due. */
  public LongUnaryOperator rewriteRow = id -> id;

  /** A job that has real workers. */
  public interface Job extends SimulatedJob {
    /** Puts the real worker together, as {@code TaskFactory} does. */
    Worker newWorker(SimulatedWorker task, Dialer dialer, Consumer<TaskState> reporter);
  }

  private final Job job;
  private Worker worker;
  private Message.Orders newest;
  private long stallFor;
  private int batches;

  public SimulatedWorker(SimulatedAgent agent, long incarnation, Job job) {
    super(agent, incarnation);
    this.job = job;
  }

  /** How many batches it has computed. */
  public int batches() {
    return batches;
  }

  /** Makes its next batch take this much longer. */
  public void stall(long time) {
    stallFor = time;
  }

  @Override
  public void start() {
    Dialer dialer =
        (address, listener) ->
            SimulatedSocket.dial(work, address, SimulatedSocket.Receiver.of(listener));
    LinkMonitor links = new LinkMonitor(dialer, monitor);
    worker = job.newWorker(this, links, state -> report(work, state));
    work.every(
        cluster.config.tick,
        () -> {
          links.onTick();
          worker.onTick();
        });
    long period = heartbeatEvery;
    if (job.workersArePeers()) {
      monitor.setAddress(
          cluster.network.listen(control, SimulatedSocket.Receiver.of(Pings::answer)));
      period = Math.max(cluster.config.tick, heartbeatEvery / 4);
    }
    control.every(period, () -> sendHeartbeat(null));
    report(control, new TaskState.Worker(0, List.of(), null));
  }

  @Override
  public void onOrders(Message.Orders orders) {
    newest = orders;
    work.execute(
        () -> {
          if (orders.equals(newest)) {
            worker.onOrders(orders);
          }
        });
  }

  /** Validation takes time. The few rows that are sampled during training take none. */
  public void onScoring() {
    if (newest.assignment() instanceof Assignment.Validate) {
      onBatch();
    }
  }

  /** Lets the time pass that one batch takes. */
  public void onBatch() {
    batches++;
    long usual = cluster.config.batchTime * slowness;
    if (stallFor > 0) {
      cluster.faultLog.begin(stallFor, container -> container == agent.container);
    }
    spend(usual + cluster.between(0, usual / 4) + stallFor);
    stallFor = 0;
  }
}
