package io.weft.am.coordinator.checkpoints;

import static io.weft.core.HumanReadable.time;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.status.JobStatus;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Says when a checkpoint is overdue: it has been waited for too long since its first try began. A
 * large model takes long to write every time, so the wait starts afresh whenever the first try's
 * writing moves on. This class changes nothing about the tries.
 */
public final class CheckpointDeadline {
  private static final Duration ALLOWANCE = Duration.ofSeconds(30);

  private final CoordinatorContext context;

  /** Null while no checkpoint is waited for. */
  private @Nullable Long firstTryAt;

  private long movedAt;
  private String holdUp = "";
  private boolean failed;
  private boolean warned;

  CheckpointDeadline(CoordinatorContext context) {
    this.context = context;
  }

  public JobStatus.@Nullable OverdueCheckpoint overdue() {
    return firstTryAt != null && (warned || context.hasPassed(ALLOWANCE, movedAt))
        ? new JobStatus.OverdueCheckpoint((context.now() - firstTryAt) / 1000, holdUp)
        : null;
  }

  /** Warns once of each checkpoint that is overdue. */
  public void check() {
    JobStatus.OverdueCheckpoint overdue = overdue();
    if (overdue != null && !warned) {
      warned = true;
      context.warn(
          "A checkpoint is overdue: it was begun %s ago, and %s. A rollback would lose all work"
              + " since the last one. Check the file system and its DataNodes.",
          time(Duration.ofSeconds(overdue.seconds())), holdUp);
    }
  }

  /** Takes, in words, what the present try now waits for. */
  void onStage(String waitsFor) {
    if (firstTryAt == null) {
      firstTryAt = context.now();
      movedAt = context.now();
    }
    holdUp = waitsFor;
  }

  void onWritingMoved() {
    movedAt = failed ? movedAt : context.now();
  }

  void onFailed(String why) {
    failed = true;
    holdUp = "the last try failed (%s)".formatted(why);
  }

  /** The checkpoint is committed, or the work that it would have saved is lost. */
  void clear() {
    firstTryAt = null;
    warned = false;
    failed = false;
  }
}
