package io.weft.am.coordinator.program;

import io.weft.core.control.Assignment.Program.ProgramCommand;
import io.weft.core.control.Failure;
import io.weft.core.control.ProgramExit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Every process is stopped, and the steps that they had finished are committed. Only then is a
 * failure charged, and to one task. By then a container that was lost has shown itself, and the
 * ranks that failed only because of it are not charged.
 *
 * @param troubled the ranks that had failed or were lost before anything was stopped
 * @param dumpThreads whether a rank hung, so that the stacks of all are worth saving
 */
record StoppingProgram(
    RankGroup group,
    List<RankAssignment> troubled,
    boolean dumpThreads,
    ProgramCheckpoints checkpoints,
    RankFailures failures,
    Supplier<ProgramState> waitForTasks)
    implements ProgramState {
  @Override
  public ProgramState advance(boolean stopping) {
    checkpoints.reconcile(group, true);
    if (!checkpoints.isSettled() || group.any(RankAssignment::isActive)) {
      return this;
    }
    group.ranks().forEach(failures::saveThreads);
    boolean anyLost = group.any(RankAssignment::isLost);
    troubled.stream()
        .filter(rank -> !anyLost || !rank.hasEnded(ProgramExit.Kind.UNANSWERED))
        .filter(rank -> rank.failure().filter(it -> it.kind() == Failure.Kind.FATAL).isPresent())
        .findFirst()
        .or(() -> anyLost ? Optional.empty() : likeliestCause())
        .ifPresent(failures::charge);
    return waitForTasks.get();
  }

  @Override
  public ProgramCommand commandOf(RankAssignment rank) {
    return dumpThreads ? ProgramCommand.DUMP_AND_HALT : ProgramCommand.HALT;
  }

  @Override
  public String activity() {
    return "stopping the program";
  }

  /**
   * The rank whose failure most likely caused the others, by the order of {@link ProgramExit.Kind}.
   * In a tie, a rank that failed before the halt is chosen. A rank that lost a peer only during the
   * halt is left out, since the halt caused that.
   */
  private Optional<RankAssignment> likeliestCause() {
    return Stream.concat(troubled.stream(), group.ranks().stream())
        .filter(rank -> rank.failure().isPresent())
        .filter(rank -> troubled.contains(rank) || !rank.hasEnded(ProgramExit.Kind.PEER_LOST))
        .min(Comparator.comparing(rank -> rank.exit().orElseThrow().kind()));
  }
}
