package io.weft.simulation.cluster;

import io.weft.am.coordinator.common.Event;
import io.weft.core.control.HeartbeatInterval;
import io.weft.core.control.Message;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** A master's end of the agents' links, after the real {@code ControlServer}. */
final class SimulatedControlServer implements SimulatedSocket.Receiver {
  private final SimulatedMaster master;
  private final long heartbeatEvery;
  private final Map<String, SimulatedSocket> agents = new LinkedHashMap<>();
  private final Map<SimulatedSocket, String> containers = new HashMap<>();
  private long lastHeartbeat;

  SimulatedControlServer(SimulatedMaster master) {
    this.master = master;
    this.heartbeatEvery = HeartbeatInterval.period(master.application.settings).toMillis();
  }

  void send(String container, Message message) {
    SimulatedSocket socket = agents.get(container);
    if (socket != null) {
      socket.send(message);
    }
  }

  void dismissAll() {
    agents.values().forEach(socket -> socket.send(new Message.Dismissal()));
  }

  void onTick() {
    if (master.cluster.now() - lastHeartbeat >= heartbeatEvery) {
      lastHeartbeat = master.cluster.now();
      agents.values().forEach(socket -> socket.send(new Message.Heartbeat()));
    }
  }

  @Override
  public void onPayload(SimulatedSocket socket, Object message) {
    String container = containers.get(socket);
    if (master.coordinator() == null) {
      socket.close();
    } else if (message instanceof Message.AgentReport report) {
      onReport(socket, report, container == null);
    } else if (container != null && message instanceof Message.TaskHeartbeat heartbeat) {
      master.handle(new Event.HeartbeatReceived(container, heartbeat));
    } else if (container != null) {
      master.handle(new Event.AgentHeard(container));
      if (message instanceof Message.Answer answer) {
        master.handle(new Event.Dumped(container, answer.text()));
      } else if (message instanceof Message.Reported reported) {
        master.handle(new Event.MetricsReported(reported.metrics()));
      }
    }
  }

  @Override
  public void onClose(SimulatedSocket socket) {
    agents.remove(containers.remove(socket), socket);
  }

  private void onReport(SimulatedSocket socket, Message.AgentReport report, boolean newLink) {
    if (newLink) {
      containers.put(socket, report.container());
      SimulatedSocket old = agents.put(report.container(), socket);
      if (old != null) {
        containers.remove(old);
        old.close();
      }
    }
    master.handle(new Event.Reported(report, newLink));
    if (master.outcome() != null) {
      socket.send(new Message.Dismissal());
    }
  }
}
