package io.weft.am.coordinator;

import io.weft.core.control.Cast;
import io.weft.core.control.Duty;
import io.weft.core.control.Ending;
import io.weft.core.control.Role;
import io.weft.core.control.Run;
import io.weft.core.control.TaskState;
import io.weft.core.settings.Framework;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** The course of a user's own program, through its scenes. */
final class Production implements Course {
  private final Troupe troupe;

  /** Null until this master has looked whether an earlier one left the program running. */
  private @Nullable Scene scene;

  Production(Troupe troupe) {
    this.troupe = troupe;
  }

  @Override
  public boolean advance() {
    Scene next = scene == null ? adopt() : scene;
    do {
      scene = next;
      next = troupe.context.failure() == null ? scene.advance() : scene;
    } while (!next.equals(scene));
    // A program that says nothing may well be at work. Its agents hold it to its deadlines.
    return scene instanceof Performing;
  }

  @Override
  public void order(boolean started) {
    Map<Task, Duty> duties = new HashMap<>();
    for (Seat seat : troupe.seats) {
      if (scene != null && !seat.isLost()) {
        duties.put(seat.task(), scene.dutyOf(seat));
      }
    }
    troupe
        .roster
        .all()
        .forEach(
            task -> troupe.roster.order(task, duties.getOrDefault(task, new Duty.Idle()), null));
  }

  @Override
  public @Nullable Succeeded success() {
    return scene instanceof Delivering delivering ? delivering.success() : null;
  }

  @Override
  public String activity() {
    return scene == null ? "starting" : scene.activity();
  }

  @Override
  public boolean isRecovering() {
    return troupe.hasRun && !(scene instanceof Performing || scene instanceof Delivering);
  }

  @Override
  public OptionalDouble progress() {
    return OptionalDouble.of(success() == null ? 0 : 1);
  }

  @Override
  public void onStopAsked() {
    troupe.stopping = true;
  }

  /**
   * Weft cannot make a program save, so a container that YARN wants waits for its next checkpoint.
   */
  @Override
  public boolean isSavedSince(long time) {
    return scene == null
        || scene instanceof Gathering
        || (!troupe.stopping && troupe.uploading.hasSavedSince(time));
  }

  @Override
  public boolean onFolderMade(long id, String folder) {
    return troupe.output.onMade(id, folder) || troupe.uploading.onFolderMade(id, folder);
  }

  @Override
  public void onCommitted(long id, CheckpointRef checkpoint) {
    troupe.uploading.onCommitted(id);
  }

  @Override
  public void onStorageFailed(long id, String reason) {
    troupe.output.onFailed(id, reason);
    troupe.uploading.onStorageFailed(id, reason);
  }

  /** Takes over the newest cast that the agents speak of, with its ranks as they say. */
  private Scene adopt() {
    Cast cast =
        troupe.roster.all().stream()
            .map(Task::programState)
            .filter(Objects::nonNull)
            .map(TaskState.Program::cast)
            .filter(Objects::nonNull)
            .max(Comparator.comparingLong(Cast::generation))
            .orElse(null);
    if (cast == null) {
      return new Gathering(troupe, 0);
    }
    troupe.hasRun = true;
    for (Role role : List.of(Role.WORKER, Role.SERVER)) {
      for (int rank = 0; rank < cast.of(role).size(); rank++) {
        troupe.seats.add(seatIn(cast, role, rank));
      }
    }
    boolean halted = troupe.seats.stream().anyMatch(seat -> seat.hasEnded(Ending.Kind.HALTED));
    boolean done =
        troupe.framework == Framework.TENSORFLOW
            ? troupe.seats.get(0).hasEnded(Ending.Kind.DONE)
            : troupe.workers().stream().allMatch(seat -> seat.hasEnded(Ending.Kind.DONE));
    return halted && !done ? new Halting(troupe, cast, List.of()) : new Performing(troupe, cast);
  }

  /** A rank that no agent claims is a lost seat. In a plain program it is its namesake's. */
  private Seat seatIn(Cast cast, Role role, int rank) {
    List<Task> tasks = troupe.roster.of(role);
    for (Task task : tasks) {
      TaskState.Program state = task.programState();
      if (state != null
          && state.run() != null
          && state.run().rank() == rank
          && cast.equals(state.cast())) {
        return new Seat(task, task.incarnation(), state.run(), null);
      }
    }
    return new Seat(
        tasks.get(Math.min(rank, tasks.size() - 1)), -1, new Run(0, rank, 0, null, 0), null);
  }
}
