package io.weft.simulation.cluster;

import io.weft.container.agent.Agent;
import io.weft.core.job.JobType;
import java.util.List;

/** What the simulated cluster needs to know of the job that it runs. */
public interface SimulatedJob {
  /** What the client would tell the master. */
  JobType type();

  /** Sets the options that belong to the job itself, whatever cluster it runs on. */
  void configure(SimulationConfig config);

  /** Puts together the real agent that such a job has, as {@code AgentMain} does. */
  Agent newAgent(SimulatedAgent host);

  /** All that must hold in a history of this job. Each call makes new instances. */
  List<Invariant> invariants(SimulatedCluster cluster);

  /**
   * Whether its workers have links to each other, so that parting two of them can cost one its
   * container.
   */
  default boolean workersArePeers() {
    return false;
  }

  /** Whether the history holds a cause, which only this kind of job has, for this failure. */
  default boolean justifies(SimulatedCluster cluster, String diagnostics) {
    return false;
  }
}
