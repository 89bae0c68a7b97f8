package io.weft.simulation.invariant;

import io.weft.am.coordinator.common.Action;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedMaster;
import io.weft.simulation.cluster.SimulatedProcess;
import io.weft.simulation.cluster.SimulatedTask;
import java.util.HashSet;
import java.util.Set;

/**
 * No process is killed and no container is given back, unless a fault has touched that very one for
 * long enough, YARN wants it, or the owner has asked for fewer. Whatever happens to the master or
 * to other tasks is no excuse.
 */
public final class SurvivorsAreLeftAlone implements Invariant {
  /** How long a new master waits for an agent beyond the heartbeat timeout, and a little more. */
  private static final long MEMORY = 25_000;

  /** What a master gave up while cut off from YARN lives on, and may be lost to the next again. */
  private record Loss(SimulatedProcess process, int masterAttempt) {}

  private final SimulatedCluster cluster;
  private final Set<SimulatedProcess> givenUp = new HashSet<>();
  private final Set<Loss> losses = new HashSet<>();

  public SurvivorsAreLeftAlone(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void onAction(SimulatedMaster master, Action action) {
    if (action instanceof Action.Dump dump) {
      SimulatedAgent agent = agentIn(master, dump.container());
      if (agent != null && agent.process() != null) {
        require(!isHealthy(agent), "%s gave up %s", master.name, agent.process().name);
        giveUp(agent.process());
      }
    } else if (action instanceof Action.Release release) {
      SimulatedAgent agent = agentIn(master, release.container());
      if (agent != null) {
        onRelease(master, agent);
      }
    } else if (action instanceof Action.Finish) {
      // Should the master die before it has told YARN, the next one finds its agents gone.
      master.application.containers.values().stream()
          .filter(container -> container.agent != null)
          .forEach(container -> giveUp(container.agent));
    }
  }

  @Override
  public void onKillOrdered(SimulatedTask process) {
    require(!isHealthy(process.agent), "%s was ordered killed", process.name);
  }

  private void onRelease(SimulatedMaster master, SimulatedAgent agent) {
    if (isDisturbed(agent)) {
      giveUp(agent);
    } else if (master.application.containers.containsKey(agent.container.id)
        && !agent.container.wantedBack
        && !isSurplus(agent)) {
      require(!isHealthy(agent), "%s released %s, of %s", master.name, agent.name, agent.task);
    }
  }

  private void giveUp(SimulatedProcess process) {
    SimulatedAgent agent =
        process instanceof SimulatedTask task ? task.agent : (SimulatedAgent) process;
    givenUp.add(process);
    if (losses.add(new Loss(process, agent.masterAttempt()))) {
      cluster.faultLog.onHarmed(agent.task);
    }
  }

  private boolean isHealthy(SimulatedAgent agent) {
    SimulatedTask process = agent.process();
    return agent.isAlive()
        && !agent.isDisabled()
        && !givenUp.contains(agent)
        && (process == null || (process.isAlive() && !givenUp.contains(process)))
        && !isDisturbed(agent);
  }

  private boolean isDisturbed(SimulatedAgent agent) {
    long timeout = agent.application.settings.get(Options.HEARTBEAT_TIMEOUT).toMillis();
    long past = cluster.silenceLimit(agent.container.role) + MEMORY;
    return cluster.faultLog.disturbance(agent.container, past) >= timeout / 2;
  }

  private boolean isSurplus(SimulatedAgent agent) {
    return agent.container.role == Role.WORKER && cluster.faultLog.scaleAsked;
  }

  /** Null also if the agent has gone over to a later master, and so is out of this one's reach. */
  private SimulatedAgent agentIn(SimulatedMaster master, String container) {
    return cluster.processes.stream()
        .filter(
            process -> process.application == master.application && process.name.equals(container))
        .map(SimulatedAgent.class::cast)
        .filter(agent -> agent.masterAttempt() <= master.attempt)
        .findAny()
        .orElse(null);
  }
}
