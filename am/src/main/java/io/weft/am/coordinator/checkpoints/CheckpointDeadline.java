package io.weft.am.coordinator.checkpoints;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.core.HumanReadable;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobStatus;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Says when a checkpoint is overdue: it has been waited for too long since its first try began. A
 * large model takes long to write every time, so the wait starts afresh whenever the first try's
 * writing moves on. This class changes nothing about the tries.
 */
public final class CheckpointDeadline {
  private static final Duration ALLOWANCE = Duration.ofSeconds(30);

  /** What the present try waits for. */
  public enum Stage {
    FOLDER("the file system has not made its folder"),
    WRITING("the tasks have not finished writing it"),
    COMMIT("the file system has not committed it");

    private final String inWords;

    Stage(String inWords) {
      this.inWords = inWords;
    }
  }

  private final CoordinatorContext context;
  private final EventLog eventLog;
  private OptionalLong dueSince = OptionalLong.empty();
  private long movedAt;
  private boolean writing;
  private boolean failed;
  private String reason = "";
  private boolean warned;

  public CheckpointDeadline(CoordinatorContext context, EventLog eventLog) {
    this.context = context;
    this.eventLog = eventLog;
  }

  public void onStage(Stage stage) {
    if (dueSince.isEmpty()) {
      dueSince = OptionalLong.of(context.now());
      movedAt = context.now();
    }
    writing = stage == Stage.WRITING;
    reason = stage.inWords;
  }

  /** A task that writes checkpoints has got on with a file. */
  public void onBeat() {
    if (writing && !failed) {
      movedAt = context.now();
    }
  }

  public void onFailed(String why) {
    failed = true;
    reason = "the last try failed (%s)".formatted(why);
    eventLog.note(JobEvent.Type.WARNING, "A checkpoint failed and will be tried again: " + why);
  }

  /** The checkpoint is committed, or the work that it would have saved is lost. */
  public void clear() {
    dueSince = OptionalLong.empty();
    warned = false;
    failed = false;
  }

  /** Warns once of each checkpoint that is overdue. */
  public void reconcile() {
    JobStatus.OverdueCheckpoint overdue = overdue();
    if (overdue != null && !warned) {
      warned = true;
      eventLog.note(
          JobEvent.Type.WARNING,
          "A checkpoint is overdue: it was begun %s ago, and %s. A rollback would lose all work since the last one. Check the file system and its DataNodes."
              .formatted(HumanReadable.time(Duration.ofSeconds(overdue.seconds())), reason));
    }
  }

  public JobStatus.@Nullable OverdueCheckpoint overdue() {
    return dueSince.isPresent() && (warned || context.hasPassed(ALLOWANCE, movedAt))
        ? new JobStatus.OverdueCheckpoint((context.now() - dueSince.getAsLong()) / 1000, reason)
        : null;
  }
}
