package io.weft.simulation;

import io.weft.am.coordinator.Action;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import java.util.HashSet;
import java.util.Set;

/**
 * No process is killed and no container is given back, unless a fault has touched that very one for
 * long enough, YARN wants it, or the owner has asked for fewer. Whatever happens to the master or
 * to other tasks is no excuse.
 */
final class SurvivorsAreLeftAlone implements Invariant {
  /** How long a new master waits for an agent beyond the heartbeat timeout, and a little more. */
  private static final long MEMORY = 25_000;

  /** What a master gave up while cut off from YARN lives on, and may be lost to the next again. */
  private record Loss(Program program, int masterAttempt) {}

  private final World world;
  private final Set<Program> givenUp = new HashSet<>();
  private final Set<Loss> losses = new HashSet<>();

  SurvivorsAreLeftAlone(World world) {
    this.world = world;
  }

  @Override
  public void onAction(Master master, Action action) {
    if (action instanceof Action.Dump dump) {
      Agent agent = agentIn(master, dump.container());
      if (agent != null && agent.process() != null) {
        require(!isHealthy(agent), "%s gave up %s", master.name, agent.process().name);
        giveUp(agent.process());
      }
    } else if (action instanceof Action.Release release) {
      Agent agent = agentIn(master, release.container());
      if (agent != null) {
        onRelease(master, agent);
      }
    } else if (action instanceof Action.Finish) {
      // Should the master die before it has told YARN, the next one finds its agents gone.
      master.application.leases.values().stream()
          .filter(lease -> lease.agent != null)
          .forEach(lease -> giveUp(lease.agent));
    }
  }

  @Override
  public void onKillOrdered(TaskProgram process) {
    require(!isHealthy(process.agent), "%s was ordered killed", process.name);
  }

  private void onRelease(Master master, Agent agent) {
    if (isDisturbed(agent)) {
      giveUp(agent);
    } else if (master.application.leases.containsKey(agent.lease.id)
        && !agent.lease.wantedBack
        && !isSurplus(agent)) {
      require(!isHealthy(agent), "%s released %s, of %s", master.name, agent.name, agent.task);
    }
  }

  private void giveUp(Program program) {
    Agent agent = program instanceof TaskProgram task ? task.agent : (Agent) program;
    givenUp.add(program);
    if (losses.add(new Loss(program, agent.masterAttempt()))) {
      world.troubles.onHarmed(agent.task);
    }
  }

  private boolean isHealthy(Agent agent) {
    TaskProgram process = agent.process();
    return agent.isAlive()
        && !agent.isDisabled()
        && !givenUp.contains(agent)
        && (process == null || (process.isAlive() && !givenUp.contains(process)))
        && !isDisturbed(agent);
  }

  private boolean isDisturbed(Agent agent) {
    long timeout = agent.application.settings.get(Options.HEARTBEAT_TIMEOUT).toMillis();
    long past = world.silenceLimit(agent.lease.role) + MEMORY;
    return world.troubles.disturbance(agent.lease, past) >= timeout / 2;
  }

  private boolean isSurplus(Agent agent) {
    return agent.lease.role == Role.WORKER && world.troubles.scaleAsked;
  }

  /** Null also if the agent has gone over to a later master, and so is out of this one's reach. */
  private Agent agentIn(Master master, String container) {
    return world.programs.stream()
        .filter(
            program -> program.application == master.application && program.name.equals(container))
        .map(Agent.class::cast)
        .filter(agent -> agent.masterAttempt() <= master.attempt)
        .findAny()
        .orElse(null);
  }
}
