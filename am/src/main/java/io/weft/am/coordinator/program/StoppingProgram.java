package io.weft.am.coordinator.program;

import io.weft.core.control.Assignment;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Failure;
import io.weft.core.control.ProgramExit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Every process is stopped, and what they had finished is committed. Only then is a failure
 * counted, against one task: by now a container that was lost has shown itself, and its peers go
 * free.
 */
final class StoppingProgram implements ProgramState {
  private final ProgramContext program;
  private final ClusterSpec cluster;

  /** Those that had failed or were lost before anything was stopped. */
  private final List<RankAssignment> troubled;

  private final Assignment.Program.ProgramCommand command;

  StoppingProgram(ProgramContext program, ClusterSpec cluster, List<RankAssignment> troubled) {
    this.program = program;
    this.cluster = cluster;
    this.troubled = troubled;
    command =
        troubled.stream().anyMatch(assigned -> assigned.hasEnded(ProgramExit.Kind.HUNG))
            ? Assignment.Program.ProgramCommand.DUMP_AND_HALT
            : Assignment.Program.ProgramCommand.HALT;
  }

  @Override
  public ProgramState advance() {
    program.uploading.reconcile(program.workers(), true);
    if (!program.uploading.isSettled()
        || program.seats.stream()
            .anyMatch(assigned -> !assigned.isLost() && assigned.ending().isEmpty())) {
      return this;
    }
    program.seats.forEach(program::noteThreads);
    boolean explained = program.seats.stream().anyMatch(RankAssignment::isLost);
    Optional<RankAssignment> fatal =
        troubled.stream()
            .filter(assigned -> !explained || !assigned.hasEnded(ProgramExit.Kind.UNANSWERED))
            .filter(
                assigned ->
                    assigned
                        .ending()
                        .map(ProgramExit::failure)
                        .filter(failure -> failure.kind() == Failure.Kind.FATAL)
                        .isPresent())
            .findFirst();
    fatal.or(() -> explained ? Optional.empty() : culprit()).ifPresent(program::blame);
    return new WaitingForTasks(
        program,
        program.seats.stream().mapToInt(assigned -> assigned.run().restarts()).max().orElseThrow()
            + 1);
  }

  @Override
  public Assignment dutyOf(RankAssignment assigned) {
    return program.duty(assigned, cluster, command);
  }

  @Override
  public String activity() {
    return "stopping the program";
  }

  /** The likeliest first cause and, among equals, one that was heard of first. */
  private Optional<RankAssignment> culprit() {
    return Stream.concat(troubled.stream(), program.seats.stream())
        .filter(RankAssignment::hasFailed)
        .min(Comparator.comparing(assigned -> assigned.ending().orElseThrow().kind()));
  }
}
