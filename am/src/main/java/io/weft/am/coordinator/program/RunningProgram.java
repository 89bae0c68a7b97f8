package io.weft.am.coordinator.program;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.control.Assignment;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.ProgramExit;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;

/** The program runs. */
final class RunningProgram implements ProgramState {
  /** How long a process that has only lost a peer may wait for that peer to say what it died of. */
  private static final Duration LAST_WORDS_WAIT = Duration.ofSeconds(3);

  /** How long TensorFlow's other workers get to end by themselves after the chief. */
  private static final Duration AFTER_THE_CHIEF = Duration.ofSeconds(10);

  private final ProgramContext program;
  private final ClusterSpec cluster;
  private final SingleRankRestarter restarter;
  private OptionalLong troubledAt = OptionalLong.empty();
  private OptionalLong chiefEndedAt = OptionalLong.empty();

  /** The last time at which the cast had every worker that was there. */
  private long fullAt;

  RunningProgram(ProgramContext program, ClusterSpec cluster) {
    this.program = program;
    this.cluster = cluster;
    this.restarter = new SingleRankRestarter(program);
    this.fullAt = program.context.now();
  }

  @Override
  public ProgramState advance() {
    CoordinatorContext context = program.context;
    program.uploading.reconcile(program.workers(), false);
    RankAssignment chief = program.seats.get(0);
    if (program.framework.firstWorkerDecides() && chief.hasEnded(ProgramExit.Kind.DONE)) {
      chiefEndedAt = chiefEndedAt.isPresent() ? chiefEndedAt : OptionalLong.of(context.now());
      boolean waiting =
          cluster.servers().isEmpty()
              && !context.hasPassed(AFTER_THE_CHIEF, chiefEndedAt.getAsLong())
              && program.workers().stream()
                  .anyMatch(assigned -> !assigned.isLost() && assigned.ending().isEmpty());
      return waiting ? this : new CollectingOutput(program, cluster);
    }
    if (program.workers().stream().allMatch(assigned -> assigned.hasEnded(ProgramExit.Kind.DONE))) {
      return new CollectingOutput(program, cluster);
    }
    List<RankAssignment> troubled = restarter.standIn();
    if (!troubled.isEmpty()) {
      program.onBroken();
      troubledAt = troubledAt.isPresent() ? troubledAt : OptionalLong.of(context.now());
      boolean causeUnknown =
          troubled.stream().allMatch(assigned -> assigned.hasEnded(ProgramExit.Kind.PEER_LOST))
              && program.seats.stream().anyMatch(assigned -> assigned.ending().isEmpty());
      return causeUnknown && !context.hasPassed(LAST_WORDS_WAIT, troubledAt.getAsLong())
          ? this
          : new StoppingProgram(program, cluster, troubled);
    }
    return program.stopping || isTimeToGrow()
        ? new StoppingProgram(program, cluster, List.of())
        : this;
  }

  @Override
  public Assignment dutyOf(RankAssignment assigned) {
    boolean peersEnded =
        assigned.isWorker()
            && program.seats.stream()
                .anyMatch(other -> other.isWorker() && other.hasEnded(ProgramExit.Kind.DONE));
    return program.duty(
        assigned,
        cluster,
        peersEnded
            ? Assignment.Program.ProgramCommand.FINISH
            : Assignment.Program.ProgramCommand.GO);
  }

  @Override
  public String activity() {
    return "running the program";
  }

  /** Just after a checkpoint, when starting again loses least. */
  private boolean isTimeToGrow() {
    boolean mayGrow =
        program.framework.isCollective()
            && !program.spares().isEmpty()
            && program.seats.stream()
                .allMatch(assigned -> !assigned.isLost() && assigned.ending().isEmpty());
    fullAt = mayGrow ? fullAt : program.context.now();
    return mayGrow && program.uploading.hasSavedSince(fullAt + 1);
  }
}
