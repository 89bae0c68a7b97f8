package io.weft.simulation.job.program;

import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.fault.Fault;
import io.weft.simulation.fault.Victims;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The faults of a user's own program. */
enum ProgramFault implements Fault {
  RANK_CRASHES(pick -> pick.process(SimulatedRank.class, SimulatedTask::crash)),
  WORKER_CRASHES(pick -> rank(pick, SimulatedRank::hasReported, SimulatedTask::crash)),
  RANK_FREEZES(pick -> pick.process(SimulatedRank.class, pick::freeze)),
  // A program that has never reported has no deadline, and would rightly be left to hang.
  RANK_HANGS(pick -> rank(pick, SimulatedRank::hasReported, SimulatedRank::hang)),
  RANK_IS_SLOW(
      pick ->
          pick.process(
              SimulatedRank.class,
              rank ->
                  pick.faults.slowDown(rank, (int) pick.cluster.between(3, 8), pick.duration()))),
  PORT_IS_TAKEN(pick -> pick.process(SimulatedRank.class, SimulatedRank::losePort)),
  CHECKPOINT_IS_DAMAGED(pick -> pick.checkpoint(RANK_CRASHES)),
  OWNER_SCALES(pick -> pick.command(() -> pick.faults.scale((int) pick.cluster.between(1, 5))));

  private final Predicate<Victims> strike;

  ProgramFault(Predicate<Victims> strike) {
    this.strike = strike;
  }

  @Override
  public boolean strike(Victims victims) {
    return strike.test(victims);
  }

  private static boolean rank(
      Victims pick, Predicate<SimulatedRank> which, Consumer<SimulatedRank> fault) {
    return pick.anyOf(
        pick.cluster.living(SimulatedRank.class).stream().filter(which).toList(), fault);
  }
}
