package io.weft.am.coordinator.program;

import io.weft.am.coordinator.checkpoints.CheckpointCoordinator;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.RestartPolicy;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.RunStage;
import io.weft.core.status.JobEvent;
import java.util.Optional;

/** Reports what has gone wrong with ranks, and charges their failures to their tasks. */
final class RankFailures {
  /**
   * How many times in a row a program may find its port taken without being charged a restart.
   * Beyond that, the cause is unlikely to be a race for the port.
   */
  private static final int FREE_PORT_RETRIES = 5;

  private final CoordinatorContext context;
  private final RestartPolicy restartPolicy;
  private final CheckpointCoordinator checkpoints;

  private int portsLost;

  RankFailures(
      CoordinatorContext context, RestartPolicy restartPolicy, CheckpointCoordinator checkpoints) {
    this.context = context;
    this.restartPolicy = restartPolicy;
    this.checkpoints = checkpoints;
  }

  /**
   * Returns whether the rank could not restore its checkpoint, which is then given up. While a
   * commit is under way this returns false, since that commit may yield the only intact checkpoint.
   */
  boolean checkDamage(RankAssignment rank) {
    Optional<RunStage.Damaged> damage =
        rank.stage(RunStage.Damaged.class).filter(any -> !checkpoints.isCommitting());
    if (damage.isPresent() && rank instanceof RankAssignment.Run run && run.from() != null) {
      checkpoints.completed.onDamaged(run.from(), damage.get().why());
    }
    return damage.isPresent();
  }

  /** Counts a rank's failure against its task, unless it only lost a race for a port. */
  void charge(RankAssignment rank) {
    String name = rank.task().name;
    portsLost = rank.hasEnded(ProgramExit.Kind.PORT_TAKEN) ? portsLost + 1 : 0;
    if (portsLost > 0 && portsLost <= FREE_PORT_RETRIES) {
      String message = name + " found its port taken. The program starts again with new ports.";
      context.events().add(JobEvent.Type.WARNING, name, message);
    } else {
      restartPolicy.onProcessExited(rank.task(), rank.failure().orElseThrow());
    }
  }

  void saveThreads(RankAssignment rank) {
    rank.exit()
        .map(ProgramExit::threads)
        .filter(threads -> !threads.isBlank())
        .ifPresent(threads -> context.events().addThreads(rank.task().name, threads));
  }
}
