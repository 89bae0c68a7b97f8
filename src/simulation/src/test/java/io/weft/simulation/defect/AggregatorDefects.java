package io.weft.simulation.defect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.weft.core.Json;
import io.weft.engine.aggregator.AggregatorMessage;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.fault.Victims;
import io.weft.simulation.job.aggregated.BoostingFault;
import io.weft.simulation.job.aggregated.BoostingJob;
import io.weft.simulation.job.aggregated.CheckpointsHoldWholeRounds;
import io.weft.simulation.job.aggregated.EachLaneIsMergedOncePerPass;
import io.weft.simulation.job.aggregated.EachRoundCoversEveryRowOnce;
import io.weft.simulation.job.aggregated.OnlyTheCurrentGroupCounts;
import io.weft.simulation.job.aggregated.PassesJob;
import io.weft.simulation.job.aggregated.RoundsAreNeitherLostNorDoubled;
import io.weft.simulation.job.aggregated.SimulatedXgBoost;
import io.weft.simulation.job.builtin.Dataset;
import io.weft.simulation.job.builtin.ModelIsRepeatable;
import io.weft.simulation.job.builtin.SimulatedServer;
import io.weft.simulation.job.builtin.SimulatedWorker;
import io.weft.simulation.scenario.Scenario;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Defects of an aggregator and its workers, in passes and in boosting. */
final class AggregatorDefects {
  private static final Dataset DATASET = Dataset.even(6, 6);

  static final List<PlantedDefect> ALL =
      List.of(
          new PlantedDefect(
              EachLaneIsMergedOncePerPass.class,
              "an aggregator that merges two lanes in the wrong order",
              AggregatorDefects::passes,
              inAggregator(
                  message ->
                      message instanceof AggregatorMessage.Scanned value && value.lane() < 2
                          ? new AggregatorMessage.Scanned(
                              value.round(), 1 - value.lane(), value.rows())
                          : message)),
          new PlantedDefect(
              EachLaneIsMergedOncePerPass.class,
              "an aggregator that uses a lane's value in two passes",
              AggregatorDefects::passes,
              scenario ->
                  PlantedDefect.inEach(
                      scenario,
                      SimulatedServer.class,
                      AggregatorDefects::keepFirstValueOfLaneZero)),
          new PlantedDefect(
              ModelIsRepeatable.class,
              "a worker that scans one row in place of another",
              AggregatorDefects::passes,
              AggregatorDefects::misreadARow),
          new PlantedDefect(
              CheckpointsHoldWholeRounds.class,
              "an aggregator that counts a round too many",
              AggregatorDefects::boosting,
              inAggregator(AggregatorDefects::withARoundMore)),
          new PlantedDefect(
              EachRoundCoversEveryRowOnce.class,
              "a worker that boosts on one row in place of another",
              AggregatorDefects::boosting,
              AggregatorDefects::misreadARow),
          new PlantedDefect(
              EachRoundCoversEveryRowOnce.class,
              "an aggregator that forms a group without one of its workers",
              AggregatorDefects::boosting,
              inAggregator(
                  message ->
                      message instanceof AggregatorMessage.Join join && join.lanes().contains(0)
                          ? new AggregatorMessage.Join(
                              join.generation(),
                              Long.MAX_VALUE,
                              List.of(0, 1, 2, 3, 4, 5),
                              join.rows(),
                              join.address())
                          : message)),
          new PlantedDefect(
              RoundsAreNeitherLostNorDoubled.class,
              "an aggregator that forgets the newest booster",
              AggregatorDefects::boosting,
              inAggregator(
                  message ->
                      message instanceof AggregatorMessage.Boosted boosted && boosted.group() == 1
                          ? new AggregatorMessage.Boosted(0, boosted.meanLosses(), boosted.scores())
                          : message),
              scenario -> {
                scenario.pass(8000);
                scenario.process("worker-1").crash();
              }),
          new PlantedDefect(
              RoundsAreNeitherLostNorDoubled.class,
              "an aggregator that counts a round too many",
              AggregatorDefects::boosting,
              inAggregator(AggregatorDefects::withARoundMore)),
          new PlantedDefect(
              OnlyTheCurrentGroupCounts.class,
              "an aggregator that takes the booster of a group that it has given up",
              AggregatorDefects::boosting,
              AggregatorDefects::takeBoostersOfAnyGroup,
              AggregatorDefects::delayABoosterPastItsGroup));

  private AggregatorDefects() {}

  private static SimulationConfig passes() {
    return CommonDefects.config(new PassesJob("kmeans", 3, 8, DATASET));
  }

  /** Its rounds are longer than the time between two checkpoints. */
  private static SimulationConfig boosting() {
    SimulationConfig config = CommonDefects.config(new BoostingJob(10, DATASET));
    config.batchTime = 700;
    return config;
  }

  private static void misreadARow(Scenario scenario) {
    List<Long> ids = DATASET.ids(2);
    PlantedDefect.inEach(
        scenario,
        SimulatedWorker.class,
        worker -> worker.rewriteRow = id -> id == ids.get(1) ? ids.get(0) : id);
  }

  private static AggregatorMessage withARoundMore(AggregatorMessage message) {
    return message instanceof AggregatorMessage.Boosted boosted
            && boosted.meanLosses().equals(List.of(1.0))
        ? new AggregatorMessage.Boosted(boosted.group(), List.of(1.0, 1.0), boosted.scores())
        : message;
  }

  private static void keepFirstValueOfLaneZero(SimulatedServer server) {
    List<byte[]> values = new ArrayList<>();
    server.rewriteFrame =
        frame -> {
          AggregatorMessage.Received received = AggregatorMessage.read(frame.duplicate());
          if (received.message() instanceof AggregatorMessage.Scanned value && value.lane() == 0) {
            values.add(received.bytes());
            return List.of(frameOf(value, values.get(0)));
          }
          return List.of(frame);
        };
  }

  private static void takeBoostersOfAnyGroup(Scenario scenario) {
    AtomicLong current = new AtomicLong();
    scenario.onEach(SimulatedXgBoost.Formed.class, formed -> current.incrementAndGet());
    inAggregator(
            message ->
                message instanceof AggregatorMessage.Boosted boosted
                    ? new AggregatorMessage.Boosted(
                        current.get(), boosted.meanLosses(), boosted.scores())
                    : message)
        .accept(scenario);
  }

  /** The first round's booster is held up until the group has broken and the next is formed. */
  private static void delayABoosterPastItsGroup(Scenario scenario) {
    AtomicBoolean formed = new AtomicBoolean();
    scenario.onEach(SimulatedXgBoost.Formed.class, group -> formed.set(true));
    scenario.await(formed::get);
    SimulatedWorker first =
        scenario.worker(
            scenario.cluster.status().tasks().stream()
                .filter(task -> task.lanes().contains(0))
                .findAny()
                .orElseThrow()
                .name());
    first.sockets.forEach(socket -> scenario.faults.lag(first, socket, 7000));
    scenario.pass(3000);
    // So that a checkpoint comes before the next group's first booster.
    scenario.faults.slowDown(first, 4, 4000);
    BoostingFault.GROUP_LINKS_ARE_RESET.strike(new Victims(scenario.cluster));
  }

  private static Consumer<Scenario> inAggregator(UnaryOperator<AggregatorMessage> rewrite) {
    return scenario ->
        PlantedDefect.inEach(
            scenario,
            SimulatedServer.class,
            server ->
                server.rewriteFrame =
                    frame -> {
                      AggregatorMessage.Received received = AggregatorMessage.read(frame);
                      return List.of(frameOf(rewrite.apply(received.message()), received.bytes()));
                    });
  }

  private static ByteBuf frameOf(AggregatorMessage message, byte[] bytes) {
    byte[] json = Json.write(message, AggregatorMessage.class).getBytes(UTF_8);
    return Unpooled.buffer().writeInt(json.length).writeBytes(json).writeBytes(bytes);
  }
}
