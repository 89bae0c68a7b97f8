package io.weft.am.coordinator;

import io.weft.core.Words;
import io.weft.core.control.Duty;
import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.control.Work;
import io.weft.core.status.JobEvent;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Takes a job whose gang has come through its phases, and works out every task's orders. */
final class Workflow {
  /** How often a checkpoint that the job is waiting for may fail. */
  private static final int MOST_CHECKPOINT_FAILURES = 6;

  private final Parts parts;
  private final Context context;
  private final Roster roster;
  private final Supervision supervision;
  private Phase phase;
  private @Nullable Census census;
  private OptionalLong stopAsked = OptionalLong.empty();

  Workflow(Parts parts, Roster roster, Supervision supervision, @Nullable Journal journal) {
    this.parts = parts;
    this.context = parts.context();
    this.roster = roster;
    this.supervision = supervision;
    if (journal != null && journal.encoding() != null) {
      census = Census.of(context, journal.census(), journal.encoding());
    }
    if (context.recipe().work() == Work.PREDICTION) {
      phase = new Predicting(parts);
    } else {
      phase =
          census == null
              ? new Surveying(parts, context.recipe().inherited())
              : new Training(parts, census);
    }
    if (journal != null && journal.stopping()) {
      stopAsked = OptionalLong.of(context.now());
    }
  }

  Phase phase() {
    return phase;
  }

  @Nullable Census census() {
    return census;
  }

  boolean isStopping() {
    return stopAsked.isPresent();
  }

  void onStopAsked() {
    if (stopAsked.isEmpty()) {
      stopAsked = OptionalLong.of(context.now());
      parts.history().note(JobEvent.Type.PHASE, "Stopping, after a checkpoint.");
    }
  }

  /** Whether a stop that was asked for has nothing more to save. */
  boolean mayStop() {
    return stopAsked.isPresent() && isSavedSince(stopAsked.getAsLong());
  }

  void onFolderMade(long id, String folder) {
    if (!parts.output().onMade(id, folder) && !parts.checkpointing().onFolderMade(id, folder)) {
      context.emit(new Action.Discard(folder));
    }
  }

  void onStorageFailed(long id, String reason) {
    parts.output().onFailed(id, reason);
    parts.checkpointing().onStorageFailed(id, reason);
  }

  /** Gives back the containers that YARN has asked for, once what they did is in a checkpoint. */
  void yieldPreempted() {
    for (Task task : roster.all()) {
      task.container()
          .filter(container -> container.preemptionNoticed.stream().anyMatch(this::isSavedSince))
          .ifPresent(
              container ->
                  supervision.onEnded(
                      container.id,
                      new Failure(
                          Failure.Kind.PREEMPTED,
                          "was given back to YARN, which is preempting it",
                          "")));
    }
  }

  /** Returns whether the phase changed. */
  boolean advance() {
    Phase first = phase;
    Phase before;
    do {
      before = phase;
      parts.crew().reconcile(phase instanceof Training);
      if (phase instanceof Training training) {
        census = training.census();
        parts.servers().reconcile(!parts.checkpointing().isCommitting());
      }
      phase = phase.advance();
    } while (!phase.equals(before));
    if (phase instanceof Training) {
      checkpoint();
    }
    return !phase.equals(first);
  }

  /** Sends the orders that have changed. Before the job has started they are all to wait. */
  void order(boolean started) {
    for (Task worker : roster.of(Role.WORKER)) {
      roster.order(
          worker,
          started && worker.isRunning() ? phase.dutyOf(worker) : new Duty.Idle(),
          phase.encoding());
    }
    for (Task server : roster.of(Role.SERVER)) {
      roster.order(
          server,
          census != null && server.isRunning()
              ? parts.servers().dutyOf(server, census.schedule(), parts.checkpointing().cut())
              : new Duty.Idle(),
          census == null ? null : census.encoding());
    }
  }

  private void checkpoint() {
    Checkpointing checkpointing = parts.checkpointing();
    boolean needed = parts.servers().isFinished() || stopAsked.isPresent();
    List<Task> tasks = roster.all();
    boolean preempted =
        tasks.stream()
            .anyMatch(
                task ->
                    task.container()
                        .filter(held -> held.preemptionNoticed.isPresent())
                        .isPresent());
    checkpointing.reconcile(needed || preempted);
    if (needed && checkpointing.failuresWhileUrgent() >= MOST_CHECKPOINT_FAILURES) {
      context.fail(
          "The job's last checkpoint failed %s: %s"
              .formatted(
                  Words.count(MOST_CHECKPOINT_FAILURES, "time"), checkpointing.lastFailure()));
    }
  }

  private boolean isSavedSince(long time) {
    return !(phase instanceof Training)
        || parts.servers().serving() == null
        || parts.checkpointing().hasTakenSince(time);
  }
}
