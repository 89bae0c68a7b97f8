package io.weft.am.coordinator;

import io.weft.core.Words;
import io.weft.core.control.Duty;
import io.weft.core.control.Role;
import io.weft.core.status.JobEvent;
import java.time.Duration;
import java.util.List;

/** No program runs. Once there are tasks enough, each is given a rank. */
final class Gathering implements Scene {
  /** How long a group that could start waits for workers that are about to come. */
  private static final Duration AT_FIRST = Duration.ofSeconds(5);

  private static final Duration FOR_A_RESTART_IN_PLACE = Duration.ofSeconds(3);

  private final Troupe troupe;
  private final int restarts;
  private final long since;

  /** {@code restarts} is what the next run counts. */
  Gathering(Troupe troupe, int restarts) {
    this.troupe = troupe;
    this.restarts = restarts;
    this.since = troupe.context.now();
  }

  @Override
  public Scene advance() {
    Roster roster = troupe.roster;
    List<Task> workers = roster.running(Role.WORKER);
    if (troupe.stopping
        || workers.size() < roster.workersNeeded(true)
        || roster.running(Role.SERVER).size() < roster.of(Role.SERVER).size()
        || isWorthWaiting(workers)) {
      return this;
    }
    int before = troupe.workers().size();
    if (troupe.hasRun && workers.size() != before) {
      troupe.history.note(
          JobEvent.Type.RESCALE,
          "The program goes on with %s, after %s."
              .formatted(Words.count(workers.size(), "worker"), before));
    }
    troupe.seats.clear();
    for (List<Task> tasks : List.of(workers, roster.of(Role.SERVER))) {
      for (int rank = 0; rank < tasks.size(); rank++) {
        troupe.seats.add(troupe.seat(tasks.get(rank), rank, restarts));
      }
    }
    troupe.uploading.onNewCast();
    return new Restoring(troupe, restarts);
  }

  @Override
  public Duty dutyOf(Seat seat) {
    return new Duty.Idle();
  }

  @Override
  public String activity() {
    return "gathering the program's tasks";
  }

  private boolean isWorthWaiting(List<Task> running) {
    if (!troupe.hasRun) {
      return running.size() < troupe.roster.workersWanted()
          && !troupe.context.hasPassed(AT_FIRST, since);
    }
    return !troupe.context.hasPassed(FOR_A_RESTART_IN_PLACE, since)
        && troupe.roster.of(Role.WORKER).stream()
            .anyMatch(
                task ->
                    task.standing instanceof Standing.Resting
                        || task.standing instanceof Standing.Starting);
  }
}
