package io.weft.am.coordinator;

import static java.util.Objects.requireNonNull;

import io.weft.core.Words;
import io.weft.core.control.Duty;
import io.weft.core.control.Role;
import io.weft.core.control.Work;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** The course of a built-in job, through its phases. */
final class Workflow implements Course {
  /** How often a checkpoint that the job is waiting for may fail. */
  private static final int MOST_CHECKPOINT_FAILURES = 6;

  private final Parts parts;
  private final Context context;
  private final Roster roster;
  private Phase phase;
  private @Nullable Census census;
  private boolean stopping;

  Workflow(
      Context context,
      Roster roster,
      History history,
      Crew crew,
      Catalog catalog,
      @Nullable Journal journal) {
    this.context = context;
    this.roster = roster;
    if (journal != null && journal.encoding() != null) {
      census = Census.of(context, journal.census(), journal.encoding());
    }
    ServerGroup servers = new ServerGroup(context, roster, catalog, census != null);
    parts =
        new Parts(
            context,
            history,
            crew,
            servers,
            new Checkpointing(context, servers, catalog.deadline),
            new OutputFolder(context));
    if (context.recipe().work() == Work.PREDICTION) {
      phase = new Predicting(parts);
    } else {
      phase =
          census == null
              ? new Surveying(parts, context.recipe().inherited())
              : new Training(parts, census);
    }
  }

  @Override
  public boolean advance() {
    parts.servers().noteLosses();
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

  @Override
  public void order(boolean started) {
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

  @Override
  public @Nullable Succeeded success() {
    return phase instanceof Succeeded done ? done : null;
  }

  @Override
  public String activity() {
    return phase.activity();
  }

  @Override
  public boolean isRecovering() {
    return parts.servers().isRecovering();
  }

  @Override
  public OptionalDouble progress() {
    return phase.progress();
  }

  @Override
  public @Nullable Census census() {
    return census;
  }

  /** Whether the servers train, so that their work on checkpoints says nothing of progress. */
  boolean isTraining() {
    return parts.servers().serving() != null && !parts.servers().isFinished();
  }

  @Override
  public void onStopAsked() {
    stopping = true;
  }

  @Override
  public boolean isSavedSince(long time) {
    return !(phase instanceof Training)
        || parts.servers().serving() == null
        || parts.checkpointing().hasTakenSince(time);
  }

  @Override
  public boolean onFolderMade(long id, String folder) {
    return parts.output().onMade(id, folder) || parts.checkpointing().onFolderMade(id, folder);
  }

  @Override
  public void onCommitted(long id, CheckpointRef checkpoint) {
    parts.checkpointing().onCommitted(id, checkpoint);
  }

  @Override
  public void onStorageFailed(long id, String reason) {
    parts.output().onFailed(id, reason);
    parts.checkpointing().onStorageFailed(id, reason);
  }

  private void checkpoint() {
    Checkpointing checkpointing = parts.checkpointing();
    boolean needed = parts.servers().isFinished() || stopping;
    boolean preempted =
        roster.all().stream()
            .anyMatch(
                task ->
                    task.container()
                        .filter(held -> held.preemptionNoticed.isPresent())
                        .isPresent());
    checkpointing.reconcile(needed || preempted, requireNonNull(census).schedule().end());
    if (needed && checkpointing.failuresWhileUrgent() >= MOST_CHECKPOINT_FAILURES) {
      context.fail(
          "The job's last checkpoint failed %s: %s"
              .formatted(
                  Words.count(MOST_CHECKPOINT_FAILURES, "time"), checkpointing.lastFailure()));
    }
  }
}
