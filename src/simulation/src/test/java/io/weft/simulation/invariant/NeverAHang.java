package io.weft.simulation.invariant;

import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;

/**
 * Once the faults are over the job ends, well before the progress or the start timeout could help.
 */
public final class NeverAHang implements Invariant {
  private final SimulatedCluster cluster;

  public NeverAHang(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void onSecond() {
    long calm = cluster.now() - cluster.faultLog.calmAt();
    if (calm > cluster.config.allowance) {
      require(
          cluster.application().summary() != null,
          "%s ms after the last fault: %s",
          calm,
          cluster.status());
    }
  }
}
