package io.weft.simulation.job.gradient;

import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.job.builtin.SimulatedServer;

/** A server takes frames only of the generation that it was last ordered to serve. */
public final class OneGenerationAtATime implements Invariant {
  @Override
  public void onFact(Object fact) {
    if (fact instanceof GradientJob.Taken taken) {
      onTaken(taken.server(), taken.request());
    }
  }

  private void onTaken(SimulatedServer server, ServerRequest request) {
    require(
        request.generation() == server.generation(),
        "%s, of generation %s, took %s",
        server.name,
        server.generation(),
        request);
  }
}
