package io.weft.am.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.Cast;
import io.weft.core.control.Ending;
import io.weft.core.control.Failure;
import io.weft.core.control.Recipe;
import io.weft.core.control.TaskState;
import java.util.List;
import org.junit.Test;

/** Who is blamed when a rank has had no answer from its peer's node. */
public class HaltingTest {
  private static final String CAUSE = "had no answer from node1";

  private final ThreeWorkers job = new ThreeWorkers(Recipe.PROGRAM);
  private final Troupe troupe =
      new Troupe(
          job.context,
          job.roster,
          job.history,
          job.restarts,
          new Catalog(job.context, job.history, List.of()));
  private final Seat rank = seat(0);
  private final Seat peer = seat(1);

  @Test
  public void aPeerThatVanishedExplainsIt() {
    Halting halting = halt(Ending.Kind.UNANSWERED, Failure.Kind.FATAL);
    assertThat(halting.advance()).isSameAs(halting);

    job.restarts.replace(peer.task(), 0);

    assertThat(halting.advance()).isInstanceOf(Gathering.class);
    assertThat(job.context.failure()).isNull();
    assertThat(rank.task().restarts()).isZero();
  }

  @Test
  public void aPeerThatVanishedExplainsNoOtherFatalFailure() {
    Halting halting = halt(Ending.Kind.FAILED, Failure.Kind.FATAL);
    job.restarts.replace(peer.task(), 0);

    halting.advance();

    assertThat(job.context.failure()).contains(CAUSE);
  }

  @Test
  public void withALivePeerAFatalFailureEndsTheJob() {
    end(peer, new Ending(Ending.Kind.HALTED, null, ""));

    halt(Ending.Kind.UNANSWERED, Failure.Kind.FATAL).advance();

    assertThat(job.context.failure()).contains("worker-0 on node0 " + CAUSE);
  }

  @Test
  public void withALivePeerAnyOtherMovesTheRank() {
    end(peer, new Ending(Ending.Kind.HALTED, null, ""));

    halt(Ending.Kind.UNANSWERED, Failure.Kind.NODE).advance();

    assertThat(job.context.failure()).isNull();
    assertThat(rank.task().container()).isEmpty();
    assertThat(peer.task().container()).isPresent();
  }

  private Halting halt(Ending.Kind how, Failure.Kind kind) {
    end(rank, new Ending(how, new Failure(kind, CAUSE, ""), ""));
    return new Halting(troupe, new Cast(1, List.of(), List.of()), List.of(rank));
  }

  private Seat seat(int index) {
    Seat seat = troupe.seat(job.run(index, TaskState.Program.IDLE), index, 0);
    troupe.seats.add(seat);
    return seat;
  }

  private void end(Seat seat, Ending ending) {
    job.run(
        seat.task().index,
        new TaskState.Program(seat.run(), List.of(), null, null, ending, List.of(), null));
  }
}
