package io.weft.simulation.defect;

import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.training.LaneRowCounts;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.job.builtin.ModelIsRepeatable;
import io.weft.simulation.job.builtin.SimulatedServer;
import io.weft.simulation.job.builtin.SimulatedWorker;
import io.weft.simulation.job.builtin.SummaryCountsEveryRow;
import io.weft.simulation.job.gradient.CheckpointsAreConsistentCuts;
import io.weft.simulation.job.gradient.EveryRowOncePerEpoch;
import io.weft.simulation.job.gradient.OneGenerationAtATime;
import io.weft.simulation.job.gradient.OneWriterPerLane;
import io.weft.simulation.job.gradient.ServerRequest;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Defects of a parameter server and its workers. */
final class GradientDefects {
  static final List<PlantedDefect> ALL =
      List.of(
          appliesABatchTwice(CheckpointsAreConsistentCuts.class),
          appliesABatchTwice(EveryRowOncePerEpoch.class),
          new PlantedDefect(
              SummaryCountsEveryRow.class,
              "a worker that skips validation rows",
              CommonDefects::config,
              scenario ->
                  PlantedDefect.inEach(
                      scenario,
                      SimulatedWorker.class,
                      worker -> worker.rewriteOrders = GradientDefects::validatingOneRowALane)),
          appliesABatchTwice(ModelIsRepeatable.class),
          new PlantedDefect(
              OneWriterPerLane.class,
              "a server that does not compare terms",
              () -> Scenario.gradient("sync"),
              scenario ->
                  PlantedDefect.inEach(
                      scenario,
                      SimulatedServer.class,
                      server ->
                          server.rewriteFrame = frame -> List.of(ServerRequest.withTerm(frame, 1))),
              scenario -> {
                scenario.awaitCheckpoints(1);
                SimulatedWorker givenUp = scenario.worker("worker-1");
                givenUp.afterSending(1, () -> scenario.faults.freezeNode(givenUp.node, 15_000));
              }),
          new PlantedDefect(
              OneGenerationAtATime.class,
              "a server that does not compare generations",
              () -> Scenario.gradient("async"),
              scenario ->
                  PlantedDefect.inEach(
                      scenario,
                      SimulatedServer.class,
                      server ->
                          server.rewriteFrame =
                              frame ->
                                  List.of(
                                      ServerRequest.withGeneration(frame, server.generation()))),
              scenario -> {
                // A worker that hears no new orders dials again with its old ones.
                scenario.awaitCheckpoints(1);
                scenario.faults.freeze(scenario.agent("worker-1"), 3500);
                scenario.process("server-1").crash();
              }));

  private GradientDefects() {}

  private static Message.Orders validatingOneRowALane(Message.Orders orders) {
    if (!(orders.assignment() instanceof Assignment.Validate all)) {
      return orders;
    }
    List<LaneRowCounts> lanes =
        all.lanes().stream()
            .map(
                lane ->
                    new LaneRowCounts(
                        lane.lane(), lane.training(), List.of(1), lane.weight(), 0, null, 0))
            .toList();
    return PlantedDefect.with(
        orders,
        new Assignment.Validate(
            lanes, all.servers(), all.checkpoint(), all.inFull(), all.groupFolder()));
  }

  private static PlantedDefect appliesABatchTwice(Class<? extends Invariant> caughtBy) {
    return new PlantedDefect(
        caughtBy,
        "a server that applies a batch twice",
        CommonDefects::config,
        scenario ->
            PlantedDefect.inEach(
                scenario,
                SimulatedServer.class,
                server -> {
                  AtomicBoolean struck = new AtomicBoolean();
                  server.rewriteFrame =
                      frame -> {
                        List<Long> batches =
                            ServerRequest.parse(frame, server.assignment()).batches();
                        boolean twice = batches.contains(5L) && !struck.getAndSet(true);
                        return List.of(
                            twice ? ServerRequest.doubled(frame, server.assignment()) : frame);
                      };
                }));
  }
}
