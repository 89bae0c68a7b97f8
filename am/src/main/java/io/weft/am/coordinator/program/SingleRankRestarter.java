package io.weft.am.coordinator.program;

import static java.util.Objects.requireNonNull;

import io.weft.core.HumanReadable;
import io.weft.core.control.ProgramExit;
import io.weft.core.status.JobEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Starts a failed rank again alone, while the rest of its cast runs on, where that can work. */
final class SingleRankRestarter {

  private final ProgramContext program;

  /** The seats that are being filled again, each with when it fell empty. */
  private final Map<RankAssignment, Long> vacant = new HashMap<>();

  /** A collective framework lets a worker rejoin at most once for each start of its group. */
  private boolean mayRejoin;

  SingleRankRestarter(ProgramContext program) {
    this.program = program;
    this.mayRejoin =
        program.framework.rejoinDelay().isPresent()
            && program.context.settings().isExplicitlyAsync();
  }

  /** Moves every such restart on, and returns the troubled seats that take the whole cast down. */
  List<RankAssignment> standIn() {
    List<RankAssignment> troubled = new ArrayList<>();
    for (int i = 0; i < program.seats.size(); i++) {
      RankAssignment assigned = program.seats.get(i);
      if (!assigned.isLost() && !assigned.hasFailed() && !program.noteDamage(assigned)) {
        continue;
      }
      if (vacant.containsKey(assigned) || maybeVacate(assigned)) {
        program.seats.set(i, maybeFill(assigned));
      } else {
        troubled.add(assigned);
      }
    }
    if (vacant.isEmpty() && troubled.isEmpty()) {
      program.onWhole();
    }
    return troubled;
  }

  private boolean maybeVacate(RankAssignment assigned) {
    boolean rejoins =
        mayRejoin
            && assigned.isWorker()
            && !assigned.hasEnded(ProgramExit.Kind.PEER_LOST)
            && !assigned.hasEnded(ProgramExit.Kind.UNANSWERED)
            && !assigned.hasEnded(ProgramExit.Kind.PORT_TAKEN)
            // The scheduler knows a worker by its host, and a new container may be on another.
            && !assigned.isLost();
    if (program.framework.isCollective() && !rejoins) {
      return false;
    }
    mayRejoin = false;
    vacant.put(assigned, program.context.now());
    program.onBroken();
    return true;
  }

  private RankAssignment maybeFill(RankAssignment old) {
    // What the rank had finished is committed first, so that it starts again from there.
    boolean saving = !program.uploading.isSettled() && !old.state().steps().isEmpty();
    if (saving) {
      return old;
    }
    if (old.hasFailed()) {
      program.noteThreads(old);
      program.blame(old);
    }
    boolean tooSoon =
        !program.context.hasPassed(
            program.framework.rejoinDelay().orElse(Duration.ZERO), requireNonNull(vacant.get(old)));
    if (tooSoon || !old.task().isRunning()) {
      return old;
    }
    vacant.remove(old);
    RankAssignment next = program.assigned(old.task(), old.run().rank(), old.run().restarts() + 1);
    program.eventLog.note(
        JobEvent.Type.RESTORE,
        next.task().name,
        next.run().step(),
        "%s starts again %s."
            .formatted(
                next.task().name,
                next.from() == null
                    ? "from the beginning"
                    : "from step " + HumanReadable.number(next.run().step())));
    return next;
  }
}
