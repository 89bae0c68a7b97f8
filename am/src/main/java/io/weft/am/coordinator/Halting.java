package io.weft.am.coordinator;

import io.weft.core.control.Cast;
import io.weft.core.control.Duty;
import io.weft.core.control.Ending;
import io.weft.core.control.Failure;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Every process is stopped, and what they had finished is committed. Only then is a failure
 * counted, against one task: by now a container that was lost has shown itself, and its peers go
 * free.
 */
final class Halting implements Scene {
  private final Troupe troupe;
  private final Cast cast;

  /** Those that had failed or were lost before anything was stopped. */
  private final List<Seat> troubled;

  private final Duty.Program.Cue cue;

  Halting(Troupe troupe, Cast cast, List<Seat> troubled) {
    this.troupe = troupe;
    this.cast = cast;
    this.troubled = troubled;
    cue =
        troubled.stream().anyMatch(seat -> seat.hasEnded(Ending.Kind.HUNG))
            ? Duty.Program.Cue.DUMP_AND_HALT
            : Duty.Program.Cue.HALT;
  }

  @Override
  public Scene advance() {
    troupe.uploading.reconcile(troupe.workers(), true);
    if (!troupe.uploading.isSettled()
        || troupe.seats.stream().anyMatch(seat -> !seat.isLost() && seat.ending().isEmpty())) {
      return this;
    }
    troupe.seats.forEach(troupe::noteThreads);
    boolean explained = troupe.seats.stream().anyMatch(Seat::isLost);
    Optional<Seat> fatal =
        troubled.stream()
            .filter(seat -> !explained || !seat.hasEnded(Ending.Kind.UNANSWERED))
            .filter(
                seat ->
                    seat.ending()
                        .map(Ending::failure)
                        .filter(failure -> failure.kind() == Failure.Kind.FATAL)
                        .isPresent())
            .findFirst();
    fatal.or(() -> explained ? Optional.empty() : culprit()).ifPresent(troupe::blame);
    return new Gathering(
        troupe,
        troupe.seats.stream().mapToInt(seat -> seat.run().restarts()).max().orElseThrow() + 1);
  }

  @Override
  public Duty dutyOf(Seat seat) {
    return troupe.duty(seat, cast, cue);
  }

  @Override
  public String activity() {
    return "stopping the program";
  }

  /** The likeliest first cause and, among equals, one that was heard of first. */
  private Optional<Seat> culprit() {
    return Stream.concat(troubled.stream(), troupe.seats.stream())
        .filter(Seat::hasFailed)
        .min(Comparator.comparing(seat -> seat.ending().orElseThrow().kind()));
  }
}
