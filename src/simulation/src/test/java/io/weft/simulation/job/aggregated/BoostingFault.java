package io.weft.simulation.job.aggregated;

import io.weft.simulation.fault.Fault;
import io.weft.simulation.fault.Victims;

/** The faults of the links that XGBoost makes for itself, which Weft cannot watch. */
public enum BoostingFault implements Fault {
  GROUP_LINKS_ARE_RESET;

  @Override
  public boolean strike(Victims pick) {
    return pick.anyOf(
        SimulatedTracker.all(pick.cluster).stream().filter(SimulatedTracker::isRunning).toList(),
        tracker -> {
          pick.cluster.faultLog.begin(0);
          tracker.linksReset = true;
        });
  }
}
