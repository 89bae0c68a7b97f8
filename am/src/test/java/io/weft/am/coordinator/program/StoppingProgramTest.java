package io.weft.am.coordinator.program;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.checkpoints.CheckpointCoordinator;
import io.weft.am.coordinator.tasks.ThreeWorkers;
import io.weft.am.coordinator.tasks.WorkerCoupling;
import io.weft.core.control.Failure;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.RunStage;
import io.weft.core.control.TaskState;
import java.util.List;
import org.junit.Test;

/** Who is blamed when a rank has had no answer from its peer's node. */
public class StoppingProgramTest {
  private static final String CAUSE = "had no answer from node1";

  private final ThreeWorkers job = new ThreeWorkers(WorkerCoupling.COLLECTIVE);
  private final CheckpointCoordinator coordinator =
      new CheckpointCoordinator(job.context, List.of());
  private final ProgramCheckpoints checkpoints = new ProgramCheckpoints(job.context, coordinator);
  private final ProgramState waiting =
      new WaitingForTasks(
          job.context,
          job.registry,
          true,
          0,
          () -> {
            throw new AssertionError();
          });
  private final RankAssignment.Run rank = assigned(0);
  private final RankAssignment.Run peer = assigned(1);

  @Test
  public void aPeerThatVanishedExplainsIt() {
    StoppingProgram stopping = halt(ProgramExit.Kind.UNANSWERED, Failure.Kind.FATAL);
    assertThat(stopping.advance(false)).isSameAs(stopping);

    job.lose(peer.task());

    assertThat(stopping.advance(false)).isSameAs(waiting);
    assertThat(job.context.failure()).isNull();
    assertThat(rank.task().restarts()).isZero();
  }

  @Test
  public void aPeerThatVanishedExplainsNoOtherFatalFailure() {
    StoppingProgram stopping = halt(ProgramExit.Kind.FAILED, Failure.Kind.FATAL);
    job.lose(peer.task());

    stopping.advance(false);

    assertThat(job.context.failure()).contains(CAUSE);
  }

  @Test
  public void withALivePeerAFatalFailureEndsTheJob() {
    end(peer, new ProgramExit(ProgramExit.Kind.HALTED, null, ""));

    halt(ProgramExit.Kind.UNANSWERED, Failure.Kind.FATAL).advance(false);

    assertThat(job.context.failure()).contains("worker-0 on node0 " + CAUSE);
  }

  @Test
  public void withALivePeerAnyOtherMovesTheRank() {
    end(peer, new ProgramExit(ProgramExit.Kind.HALTED, null, ""));

    halt(ProgramExit.Kind.UNANSWERED, Failure.Kind.NODE).advance(false);

    assertThat(job.context.failure()).isNull();
    assertThat(rank.task().container()).isEmpty();
    assertThat(peer.task().container()).isPresent();
  }

  private StoppingProgram halt(ProgramExit.Kind how, Failure.Kind kind) {
    end(rank, new ProgramExit(how, new Failure(kind, CAUSE, ""), ""));
    return new StoppingProgram(
        new RankGroup(List.of(rank, peer), null),
        List.of(rank),
        false,
        checkpoints,
        new RankFailures(job.context, job.restartPolicy, coordinator),
        () -> waiting);
  }

  private RankAssignment.Run assigned(int index) {
    return checkpoints.newRun(job.run(index, new TaskState.NoRun()), index, 0);
  }

  private void end(RankAssignment.Run assigned, ProgramExit exit) {
    job.run(
        assigned.task().index,
        new TaskState.Program(assigned.spec(), new RunStage.Ended(null, exit), List.of(), null));
  }
}
