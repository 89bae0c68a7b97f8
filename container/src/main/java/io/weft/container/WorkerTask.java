package io.weft.container;

import io.weft.container.host.ContainerEnvironment;
import io.weft.core.control.Assignment;
import io.weft.core.control.HeartbeatInterval;
import io.weft.core.control.TaskState;
import io.weft.core.net.Pings;
import io.weft.core.net.Ports;
import io.weft.core.net.Transport;
import io.weft.engine.BuiltInKind;
import io.weft.engine.TaskFactory;
import io.weft.engine.worker.LinkMonitor;
import io.weft.engine.worker.Worker;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Connects a worker to sockets and to HDFS. It computes on the thread that serves its links to the
 * servers, so a batch crosses no threads; heartbeats go out from the control thread meanwhile.
 */
final class WorkerTask {
  private static final Duration TICK = Duration.ofMillis(50);

  private WorkerTask() {}

  /** {@code preload} is run once, when training has begun. */
  static void start(TaskFactory factory, AgentLink agent, Runnable preload) throws IOException {
    Transport thread = agent.newTransport("worker");
    LinkMonitor links = new LinkMonitor(thread, agent.monitor());
    Worker worker = factory.worker(links, thread, agent::report);
    thread.every(TICK, links::onTick);
    thread.every(TICK, worker::onTick);
    Duration period = HeartbeatInterval.period(factory.settings());
    if (BuiltInKind.of(factory.jobType()).hasPeers()) {
      // On the thread that sends heartbeats, so a worker that is heard from also answers pings.
      Ports ports = Ports.of(ContainerEnvironment.name(), factory.settings());
      agent.monitor().setAddress(agent.control().listen(ports, Pings::answer));
      period = HeartbeatInterval.periodOfDialledTask(factory.settings());
    }
    agent.control().every(period, () -> agent.sendHeartbeat(null));
    // Orders that were overtaken while the worker was busy are skipped.
    AtomicLong newestTerm = new AtomicLong();
    AtomicBoolean preloaded = new AtomicBoolean();
    agent.begin(
        new TaskState.Worker(0, List.of(), null),
        orders -> {
          newestTerm.set(orders.term());
          thread.execute(
              () -> {
                if (orders.term() == newestTerm.get()) {
                  worker.onOrders(orders);
                  if (orders.assignment() instanceof Assignment.Train
                      && !preloaded.getAndSet(true)) {
                    preload.run();
                  }
                }
              });
        });
  }
}
