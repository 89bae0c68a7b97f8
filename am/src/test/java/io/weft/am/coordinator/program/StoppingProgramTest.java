package io.weft.am.coordinator.program;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.checkpoints.CompletedCheckpoints;
import io.weft.am.coordinator.tasks.ThreeWorkers;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Failure;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.RunStage;
import io.weft.core.control.TaskState;
import io.weft.core.job.JobType;
import java.util.List;
import org.junit.Test;

/** Who is blamed when a rank has had no answer from its peer's node. */
public class StoppingProgramTest {
  private static final String CAUSE = "had no answer from node1";

  private final ThreeWorkers job = new ThreeWorkers(new JobType.Program());
  private final ProgramContext program =
      new ProgramContext(
          job.context,
          job.registry,
          job.eventLog,
          job.restartPolicy,
          new CompletedCheckpoints(job.context, job.eventLog, List.of()));
  private final RankAssignment rank = assigned(0);
  private final RankAssignment peer = assigned(1);

  @Test
  public void aPeerThatVanishedExplainsIt() {
    StoppingProgram halting = halt(ProgramExit.Kind.UNANSWERED, Failure.Kind.FATAL);
    assertThat(halting.advance()).isSameAs(halting);

    job.restartPolicy.replace(peer.task(), 0);

    assertThat(halting.advance()).isInstanceOf(WaitingForTasks.class);
    assertThat(job.context.failure()).isNull();
    assertThat(rank.task().restarts()).isZero();
  }

  @Test
  public void aPeerThatVanishedExplainsNoOtherFatalFailure() {
    StoppingProgram halting = halt(ProgramExit.Kind.FAILED, Failure.Kind.FATAL);
    job.restartPolicy.replace(peer.task(), 0);

    halting.advance();

    assertThat(job.context.failure()).contains(CAUSE);
  }

  @Test
  public void withALivePeerAFatalFailureEndsTheJob() {
    end(peer, new ProgramExit(ProgramExit.Kind.HALTED, null, ""));

    halt(ProgramExit.Kind.UNANSWERED, Failure.Kind.FATAL).advance();

    assertThat(job.context.failure()).contains("worker-0 on node0 " + CAUSE);
  }

  @Test
  public void withALivePeerAnyOtherMovesTheRank() {
    end(peer, new ProgramExit(ProgramExit.Kind.HALTED, null, ""));

    halt(ProgramExit.Kind.UNANSWERED, Failure.Kind.NODE).advance();

    assertThat(job.context.failure()).isNull();
    assertThat(rank.task().container()).isEmpty();
    assertThat(peer.task().container()).isPresent();
  }

  private StoppingProgram halt(ProgramExit.Kind how, Failure.Kind kind) {
    end(rank, new ProgramExit(how, new Failure(kind, CAUSE, ""), ""));
    return new StoppingProgram(program, new ClusterSpec(1, List.of(), List.of()), List.of(rank));
  }

  private RankAssignment assigned(int index) {
    RankAssignment assigned = program.assigned(job.run(index, new TaskState.NoRun()), index, 0);
    program.seats.add(assigned);
    return assigned;
  }

  private void end(RankAssignment assigned, ProgramExit exit) {
    job.run(
        assigned.task().index,
        new TaskState.Program(assigned.run(), new RunStage.Ended(null, exit), List.of(), null));
  }
}
