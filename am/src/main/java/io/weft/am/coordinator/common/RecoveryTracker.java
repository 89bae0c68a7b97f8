package io.weft.am.coordinator.common;

import io.weft.core.control.ServerProgress;
import io.weft.core.status.Summary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lists the job's faults for its summary, and measures how long each held the job up. A fault is
 * open until the job has gone on for a while after it, and is charged with the longest stall seen
 * while it is open.
 */
public final class RecoveryTracker {
  private static final int MAX_RECOVERIES = 1000;

  /** A fault stays open until training has gone on for this long after it. */
  private static final Duration OPEN_AFTER_RESUMING = Duration.ofSeconds(2);

  private final Clock clock;
  private final List<Summary.Recovery> recoveries;
  private @Nullable String firstFailure;

  /** The recoveries from this index on are open. */
  private int firstOpen;

  private @Nullable Long resumedAt;
  private @Nullable Long lastAppliedAt;
  private @Nullable Long programDownSince;

  RecoveryTracker(Clock clock, MasterSnapshot snapshot) {
    this.clock = clock;
    recoveries = new ArrayList<>(snapshot.recoveries());
    firstFailure = snapshot.firstFailure();
    firstOpen = recoveries.size();
  }

  public void onFault(String task, String cause) {
    if (recoveries.size() < MAX_RECOVERIES) {
      recoveries.add(new Summary.Recovery(task, cause, 0));
      resumedAt = null;
    }
  }

  /** Takes the whole message of a failure that cost a task a restart, and keeps the first. */
  public void onChargedFailure(String message) {
    firstFailure = firstFailure == null ? message : firstFailure;
  }

  /** A rank of a user's program has stopped running. */
  public void onProgramDown() {
    programDownSince = programDownSince == null ? clock.awake() : programDownSince;
  }

  /** Every rank runs. */
  public void onProgramUp() {
    if (programDownSince != null) {
      chargeOpen(clock.awake() - programDownSince);
      firstOpen = recoveries.size();
      programDownSince = null;
    }
  }

  /** Takes the first server's report of when it applied batches. */
  public void onApplied(ServerProgress.Activity activity, long longestGapSinceOrders) {
    long now = clock.awake();
    // A master that has seen no batch yet must go by what the server remembers.
    long gapBefore =
        lastAppliedAt == null ? longestGapSinceOrders : now - activity.firstAgo() - lastAppliedAt;
    chargeOpen(Math.max(gapBefore, activity.longestGap()));
    lastAppliedAt = now - activity.lastAgo();
    if (resumedAt == null) {
      resumedAt = now;
    } else if (now - resumedAt >= OPEN_AFTER_RESUMING.toMillis()) {
      firstOpen = recoveries.size();
    }
  }

  public List<Summary.Recovery> all() {
    return List.copyOf(recoveries);
  }

  /** How many recoveries are closed, so that their stall time will not change again. */
  public int closed() {
    return firstOpen;
  }

  public @Nullable String firstFailure() {
    return firstFailure;
  }

  String withFirstFailure(String reason) {
    String first = firstFailure;
    if (first == null || reason.contains(first)) {
      return reason;
    }
    int lineEnd = first.indexOf('\n');
    boolean sameOutput = lineEnd >= 0 && reason.contains(first.substring(lineEnd));
    return reason
        + "\nThe first failure: "
        + (sameOutput ? first.substring(0, lineEnd) + " Its output was the same." : first);
  }

  private void chargeOpen(long stall) {
    recoveries
        .subList(firstOpen, recoveries.size())
        .replaceAll(
            open ->
                new Summary.Recovery(
                    open.task(), open.cause(), Math.max(open.stalledMillis(), stall)));
  }
}
