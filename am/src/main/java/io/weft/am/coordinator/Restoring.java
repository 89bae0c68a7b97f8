package io.weft.am.coordinator;

import io.weft.core.control.Cast;
import io.weft.core.control.Duty;
import io.weft.core.control.Role;
import java.util.List;

/** Every agent restores the checkpoint and reserves ports. No process starts before all have. */
record Restoring(Troupe troupe, int restarts) implements Scene {
  @Override
  public Scene advance() {
    if (troupe.seats.stream().anyMatch(seat -> seat.isLost() || troupe.noteDamage(seat))
        || troupe.stopping) {
      return new Gathering(troupe, restarts);
    }
    if (troupe.seats.stream().anyMatch(seat -> seat.state().ports().isEmpty())) {
      return this;
    }
    troupe.catalog.onRestored(troupe.seats.get(0).from(), troupe.hasRun);
    troupe.hasRun = true;
    troupe.onWhole();
    return new Performing(
        troupe, new Cast(troupe.context.nextStamp(), peers(Role.WORKER), peers(Role.SERVER)));
  }

  @Override
  public Duty dutyOf(Seat seat) {
    return troupe.duty(seat, null, Duty.Program.Cue.GO);
  }

  @Override
  public String activity() {
    return "preparing to start the program";
  }

  private List<Cast.Peer> peers(Role role) {
    return troupe.seats.stream()
        .filter(seat -> seat.task().role == role)
        .map(
            seat ->
                new Cast.Peer(seat.task().container().orElseThrow().host(), seat.state().ports()))
        .toList();
  }
}
