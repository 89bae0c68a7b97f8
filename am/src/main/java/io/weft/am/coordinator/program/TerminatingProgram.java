package io.weft.am.coordinator.program;

import io.weft.core.control.Assignment.Program.ProgramCommand;
import io.weft.core.framework.Framework;
import java.util.List;
import java.util.function.Function;

/**
 * The workers have SIGTERM, and may save before they end. The servers run on, since a worker may
 * need them for that.
 */
record TerminatingProgram(
    Framework framework,
    RankGroup group,
    ProgramCheckpoints checkpoints,
    TerminationGrace grace,
    long since,
    Function<String, ProgramState> stop)
    implements ProgramState {
  @Override
  public ProgramState advance(boolean stopping) {
    checkpoints.reconcile(group, false);
    boolean othersOnlyServe = framework.firstWorkerDecides() && group.any(rank -> !rank.isWorker());
    List<RankAssignment> awaited = othersOnlyServe ? List.of(group.first()) : group.workers();
    if (awaited.stream().noneMatch(RankAssignment::isActive)) {
      return stop.apply("the program has ended after its SIGTERM");
    }
    return grace.isOver(group.ranks(), since)
        ? stop.apply("the program's time to save is over")
        : this;
  }

  @Override
  public ProgramCommand commandOf(RankAssignment rank) {
    return rank.isWorker() ? ProgramCommand.TERMINATE : ProgramCommand.GO;
  }

  @Override
  public String activity() {
    return "giving the program time to save";
  }
}
