package io.weft.simulation.job.gradient;

import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.job.builtin.SimulatedServer;
import java.util.HashMap;
import java.util.Map;

/**
 * Once a server has granted a claim, it takes no claim and no push for those lanes under an older
 * term. Counting rows would not show this, because a batch's number alone keeps it from counting
 * twice.
 */
public final class OneWriterPerLane implements Invariant {
  private record ServerLane(SimulatedServer server, long generation, int lane) {}

  private final Map<ServerLane, Long> terms = new HashMap<>();

  @Override
  public void onFact(Object fact) {
    if (fact instanceof GradientJob.Taken taken) {
      onTaken(taken.server(), taken.request());
    }
  }

  private void onTaken(SimulatedServer server, ServerRequest request) {
    for (int lane : request.lanes()) {
      ServerLane place = new ServerLane(server, request.generation(), lane);
      long newest = terms.getOrDefault(place, 0L);
      require(
          request.term() >= newest,
          "%s took %s after term %s had claimed lane %s",
          server.name,
          request,
          newest,
          lane);
      if (request.type() == ServerRequest.Type.CLAIM) {
        terms.put(place, request.term());
      }
    }
  }
}
