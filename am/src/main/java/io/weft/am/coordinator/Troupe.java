package io.weft.am.coordinator;

import io.weft.core.control.Cast;
import io.weft.core.control.Duty;
import io.weft.core.control.Ending;
import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.control.Run;
import io.weft.core.settings.Framework;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the scenes of a user's program share: who plays which rank, and what is being saved. */
final class Troupe {
  /** Ports lost in a row, after which it is no race but something that a restart will not cure. */
  private static final int FREE_PORT_RETRIES = 5;

  final Context context;
  final Roster roster;
  final History history;
  final Catalog catalog;
  final Framework framework;
  final Uploading uploading;
  final OutputFolder output;

  /** Workers in order of rank, and then servers. */
  final List<Seat> seats = new ArrayList<>();

  /** Whether the program has ever been started by this application. */
  boolean hasRun;

  boolean stopping;

  private final Restarts restarts;
  private OptionalLong brokeAt = OptionalLong.empty();
  private int portsLost;

  Troupe(Context context, Roster roster, History history, Restarts restarts, Catalog catalog) {
    this.context = context;
    this.roster = roster;
    this.history = history;
    this.restarts = restarts;
    this.catalog = catalog;
    framework = context.settings().get(Options.FRAMEWORK);
    uploading = new Uploading(context, catalog.deadline);
    output = new OutputFolder(context);
  }

  /** A new run for a task, from the newest checkpoint. */
  Seat seat(Task task, int rank, int restartCount) {
    CheckpointRef from = catalog.newest();
    return new Seat(
        task,
        task.incarnation(),
        new Run(
            context.nextStamp(),
            rank,
            restartCount,
            from == null ? null : from.path(),
            from == null ? 0 : from.step()),
        from);
  }

  List<Seat> workers() {
    return seats.stream().filter(Seat::isWorker).toList();
  }

  /** Running workers that have no seat. */
  List<Task> spares() {
    Set<Task> seated =
        seats.stream().filter(seat -> !seat.isLost()).map(Seat::task).collect(Collectors.toSet());
    return roster.running(Role.WORKER).stream().filter(task -> !seated.contains(task)).toList();
  }

  /** Whether the seat could not restore its checkpoint, which is then given up. */
  boolean noteDamage(Seat seat) {
    String damage = seat.state().damage();
    if (damage != null && seat.from() != null) {
      catalog.onDamaged(seat.from(), damage);
    }
    return damage != null;
  }

  /** Counts a seat's failure against its task, unless it only lost a race for a port. */
  void blame(Seat seat) {
    Failure failure = seat.ending().map(Ending::failure).orElseThrow();
    portsLost = seat.hasEnded(Ending.Kind.PORT_TAKEN) ? portsLost + 1 : 0;
    if (portsLost > 0 && portsLost <= FREE_PORT_RETRIES) {
      history.note(
          JobEvent.Type.WARNING,
          seat.task().name,
          "%s found its port taken. The program starts again with new ports."
              .formatted(seat.task().name));
    } else if (seat.task().standing instanceof Standing.Placed standing) {
      restarts.onFailure(seat.task(), standing, failure, Restarts.Loss.PROCESS);
    }
  }

  void noteThreads(Seat seat) {
    seat.ending()
        .map(Ending::threads)
        .filter(threads -> !threads.isBlank())
        .ifPresent(threads -> history.noteThreads(seat.task().name, threads));
  }

  void onBroken() {
    brokeAt = brokeAt.isPresent() ? brokeAt : OptionalLong.of(context.now());
  }

  void onWhole() {
    brokeAt.ifPresent(since -> history.onStartedAgain(context.now() - since));
    brokeAt = OptionalLong.empty();
  }

  Duty.Program duty(Seat seat, @Nullable Cast cast, Duty.Program.Cue cue) {
    return new Duty.Program(seat.run(), cast, cue, uploading.saved(), uploading.transferOf(seat));
  }
}
