package io.weft.am.coordinator;

import io.weft.core.control.Cast;
import io.weft.core.control.Duty;
import io.weft.core.control.Ending;
import io.weft.core.settings.Framework;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;

/** The program runs. */
final class Performing implements Scene {
  /** How long a process that has only lost a peer may wait for that peer to say what it died of. */
  private static final Duration LAST_WORDS_WAIT = Duration.ofSeconds(3);

  /** How long TensorFlow's other workers get to end by themselves after the chief. */
  private static final Duration AFTER_THE_CHIEF = Duration.ofSeconds(10);

  private final Troupe troupe;
  private final Cast cast;
  private final Understudies understudies;
  private OptionalLong troubledAt = OptionalLong.empty();
  private OptionalLong chiefEndedAt = OptionalLong.empty();

  /** The last time at which the cast had every worker that was there. */
  private long fullAt;

  Performing(Troupe troupe, Cast cast) {
    this.troupe = troupe;
    this.cast = cast;
    this.understudies = new Understudies(troupe);
    this.fullAt = troupe.context.now();
  }

  @Override
  public Scene advance() {
    Context context = troupe.context;
    troupe.uploading.reconcile(troupe.workers(), false);
    Seat chief = troupe.seats.get(0);
    if (troupe.framework == Framework.TENSORFLOW && chief.hasEnded(Ending.Kind.DONE)) {
      chiefEndedAt = chiefEndedAt.isPresent() ? chiefEndedAt : OptionalLong.of(context.now());
      boolean waiting =
          cast.servers().isEmpty()
              && !context.hasPassed(AFTER_THE_CHIEF, chiefEndedAt.getAsLong())
              && troupe.workers().stream()
                  .anyMatch(seat -> !seat.isLost() && seat.ending().isEmpty());
      return waiting ? this : new Delivering(troupe, cast);
    }
    if (troupe.workers().stream().allMatch(seat -> seat.hasEnded(Ending.Kind.DONE))) {
      return new Delivering(troupe, cast);
    }
    List<Seat> troubled = understudies.standIn();
    if (!troubled.isEmpty()) {
      troupe.onBroken();
      troubledAt = troubledAt.isPresent() ? troubledAt : OptionalLong.of(context.now());
      boolean causeUnknown =
          troubled.stream().allMatch(seat -> seat.hasEnded(Ending.Kind.PEER_LOST))
              && troupe.seats.stream().anyMatch(seat -> seat.ending().isEmpty());
      return causeUnknown && !context.hasPassed(LAST_WORDS_WAIT, troubledAt.getAsLong())
          ? this
          : new Halting(troupe, cast, troubled);
    }
    return troupe.stopping || isTimeToGrow() ? new Halting(troupe, cast, List.of()) : this;
  }

  @Override
  public Duty dutyOf(Seat seat) {
    boolean peersEnded =
        seat.isWorker()
            && troupe.seats.stream()
                .anyMatch(other -> other.isWorker() && other.hasEnded(Ending.Kind.DONE));
    return troupe.duty(seat, cast, peersEnded ? Duty.Program.Cue.FINISH : Duty.Program.Cue.GO);
  }

  @Override
  public String activity() {
    return "running the program";
  }

  /** Just after a checkpoint, when starting again loses least. */
  private boolean isTimeToGrow() {
    boolean mayGrow =
        troupe.framework.isCollective()
            && !troupe.spares().isEmpty()
            && troupe.seats.stream().allMatch(seat -> !seat.isLost() && seat.ending().isEmpty());
    fullAt = mayGrow ? fullAt : troupe.context.now();
    return mayGrow && troupe.uploading.hasSavedSince(fullAt + 1);
  }
}
