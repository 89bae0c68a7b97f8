package io.weft.simulation.fault;

import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedMaster;
import java.util.function.Predicate;

/** The faults that can strike a job of any kind. */
public enum ClusterFault implements Fault {
  CONTAINER_DIES(pick -> pick.process(SimulatedAgent.class, pick.faults::killContainer)),
  NODE_DIES(pick -> pick.node(node -> pick.faults.killNode(node, pick.duration()))),
  MASTER_DIES(pick -> pick.process(SimulatedMaster.class, pick.faults::killMaster)),
  AGENT_FREEZES(pick -> pick.process(SimulatedAgent.class, pick::freeze)),
  CONTAINER_FREEZES(
      pick ->
          pick.process(
              SimulatedAgent.class, agent -> pick.faults.freezeContainer(agent, pick.duration()))),
  NODE_FREEZES(pick -> pick.node(node -> pick.faults.freezeNode(node, pick.duration()))),
  MASTER_FREEZES(pick -> pick.process(SimulatedMaster.class, pick::freeze)),
  LINK_LAGS(pick -> pick.link((process, link) -> pick.faults.lag(process, link, pick.duration()))),
  LINK_IS_RESET(pick -> pick.link(pick.faults::reset)),
  LINK_GOES_DEAD(pick -> pick.link(pick.faults::sever)),
  NODES_ARE_PARTED(
      pick ->
          pick.node(one -> pick.node(other -> pick.faults.partition(one, other, pick.duration())))),
  NODE_IS_CUT_OFF(pick -> pick.node(node -> pick.faults.isolate(node, pick.duration()))),
  /** For so long that YARN starts another, while this one lives on. */
  MASTER_IS_CUT_OFF(
      pick ->
          pick.process(
              SimulatedMaster.class,
              master ->
                  pick.faults.isolate(master.node, pick.cluster.config.expiry + pick.duration()))),
  PREEMPTION_WITH_NOTICE(
      pick -> pick.container(container -> pick.faults.preempt(container, pick.duration()))),
  PREEMPTION_WITHOUT_NOTICE(pick -> pick.container(container -> pick.faults.preempt(container, 0))),
  ROOM_IS_SCARCE(
      pick ->
          pick.always(() -> pick.faults.crowd(pick.cluster.random.nextInt(4), pick.duration()))),
  WRITES_FAIL(
      pick ->
          pick.always(
              () -> pick.faults.failWrites(pick.duration(), (int) pick.cluster.between(20, 100)))),
  OWNER_STOPS(pick -> pick.command(pick.faults::stop));

  private final Predicate<Victims> strike;

  ClusterFault(Predicate<Victims> strike) {
    this.strike = strike;
  }

  @Override
  public boolean strike(Victims victims) {
    return strike.test(victims);
  }
}
