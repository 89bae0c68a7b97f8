package io.weft.am.coordinator;

import static java.util.Objects.requireNonNull;

import io.weft.core.Words;
import io.weft.core.control.Ending;
import io.weft.core.settings.Framework;
import io.weft.core.status.JobEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Starts a failed rank again alone, while the rest of its cast runs on, where that can work. */
final class Understudies {
  /**
   * ps-lite gives a newcomer a dead worker's id only once that worker's heartbeat has timed out.
   */
  private static final Duration MXNET_PAUSE = Duration.ofSeconds(6);

  private final Troupe troupe;

  /** The seats that are being filled again, each with when it fell empty. */
  private final Map<Seat, Long> vacant = new HashMap<>();

  /** ps-lite's scheduler survives one recovery, and not a second. */
  private boolean mxnetMayRecover;

  Understudies(Troupe troupe) {
    this.troupe = troupe;
    this.mxnetMayRecover = troupe.context.settings().isAsyncMxnet();
  }

  /** Moves every such restart on, and returns the troubled seats that take the whole cast down. */
  List<Seat> standIn() {
    List<Seat> troubled = new ArrayList<>();
    for (int i = 0; i < troupe.seats.size(); i++) {
      Seat seat = troupe.seats.get(i);
      if (!seat.isLost() && !seat.hasFailed() && !troupe.noteDamage(seat)) {
        continue;
      }
      if (vacant.containsKey(seat) || maybeVacate(seat)) {
        troupe.seats.set(i, maybeFill(seat));
      } else {
        troubled.add(seat);
      }
    }
    if (vacant.isEmpty() && troubled.isEmpty()) {
      troupe.onWhole();
    }
    return troubled;
  }

  private boolean maybeVacate(Seat seat) {
    boolean mxnet =
        mxnetMayRecover
            && seat.isWorker()
            && !seat.hasEnded(Ending.Kind.PEER_LOST)
            && !seat.hasEnded(Ending.Kind.UNANSWERED)
            && !seat.hasEnded(Ending.Kind.PORT_TAKEN)
            // The scheduler knows a worker by its host, and a new container may be on another.
            && !seat.isLost();
    if (troupe.framework.isCollective() && !mxnet) {
      return false;
    }
    mxnetMayRecover = false;
    vacant.put(seat, troupe.context.now());
    troupe.onBroken();
    return true;
  }

  private Seat maybeFill(Seat old) {
    // What the rank had finished is committed first, so that it starts again from there.
    boolean saving = !troupe.uploading.isSettled() && !old.state().steps().isEmpty();
    if (saving) {
      return old;
    }
    if (old.hasFailed()) {
      troupe.noteThreads(old);
      troupe.blame(old);
    }
    boolean tooSoon =
        troupe.framework == Framework.MXNET
            && !troupe.context.hasPassed(MXNET_PAUSE, requireNonNull(vacant.get(old)));
    if (tooSoon || !old.task().isRunning()) {
      return old;
    }
    vacant.remove(old);
    Seat next = troupe.seat(old.task(), old.run().rank(), old.run().restarts() + 1);
    troupe.history.note(
        JobEvent.Type.RESTORE,
        next.task().name,
        next.run().step(),
        "%s starts again %s."
            .formatted(
                next.task().name,
                next.from() == null
                    ? "from the beginning"
                    : "from step " + Words.number(next.run().step())));
    return next;
  }
}
