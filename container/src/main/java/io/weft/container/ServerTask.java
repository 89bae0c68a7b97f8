package io.weft.container;

import io.netty.buffer.ByteBuf;
import io.weft.container.host.ContainerEnvironment;
import io.weft.core.control.Assignment;
import io.weft.core.control.HeartbeatInterval;
import io.weft.core.control.Message;
import io.weft.core.control.TaskState;
import io.weft.core.net.Link;
import io.weft.core.net.Ports;
import io.weft.core.task.Server;
import io.weft.engine.TaskFactory;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects a {@link Server} to sockets and to HDFS. Orders, requests and heartbeats share one
 * thread, so a server that is stuck falls silent.
 */
final class ServerTask implements Link.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(ServerTask.class);
  private static final Duration TICK = Duration.ofMillis(100);

  private final TaskFactory factory;
  private final AgentLink agent;
  private final Runnable preload;
  private final String host = ContainerEnvironment.name();
  private final int port;

  /**
   * Made when the encoding is known, because a trained model's tables depend on it. A saved model
   * is served without one.
   */
  private @Nullable Server server;

  private boolean preloaded;

  private ServerTask(TaskFactory factory, AgentLink agent, Runnable preload) throws IOException {
    this.preload = preload;
    this.factory = factory;
    this.agent = agent;
    port = agent.control().listen(Ports.of(host, factory.settings()), this).port();
    LOG.info("Listening for workers on {}:{}.", host, port);
  }

  /**
   * {@code preload} readies the file system. It is run once training begins, so that it delays
   * neither that nor the first checkpoint.
   */
  static void start(TaskFactory factory, AgentLink agent, Runnable preload) throws IOException {
    ServerTask task = new ServerTask(factory, agent, preload);
    // Often, because the job's progress and its stalls are measured from these.
    Duration period = HeartbeatInterval.periodOfDialledTask(factory.settings());
    agent
        .control()
        .every(
            period, () -> agent.sendHeartbeat(task.server == null ? null : task.server.progress()));
    agent.begin(
        new TaskState.Server(task.port, 0, new TaskState.Stage.Empty(), null), task::onOrders);
  }

  @Override
  public void onFrame(Link link, ByteBuf frame) {
    if (server == null) {
      link.close();
    } else {
      server.onFrame(link, frame);
      if (!preloaded) {
        preloaded = true;
        preload.run();
      }
    }
  }

  @Override
  public void onClose(Link link) {
    if (server != null) {
      server.onClose(link);
    }
  }

  private void onState(long generation, TaskState.Stage stage, TaskState.@Nullable CutState cut) {
    agent.report(new TaskState.Server(port, generation, stage, cut));
    if (stage instanceof TaskState.Stage.Empty && preloaded) {
      // The model that was dropped frees its direct memory only once it has been collected.
      System.gc();
    }
  }

  private void onOrders(Message.Orders orders) {
    if (server == null
        && (orders.encoding() != null || orders.assignment() instanceof Assignment.Serve)) {
      Server.Reporter reporter = this::onState;
      server = factory.server(orders.encoding(), host, agent.control(), reporter);
      agent.control().every(TICK, server::onTick);
    }
    if (server != null) {
      server.onOrders(orders.assignment());
    }
  }
}
