package io.weft.am.coordinator.driver;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Backoff;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Event;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The folder in which tasks write the job's result. If making it fails, this class asks for it
 * again. A try that fails gets a new folder, so that a task which was given up but is still writing
 * cannot disturb the next try.
 */
public final class OutputStagingFolder {
  private static final int MOST_FAILURES = 5;
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);

  private final CoordinatorContext context;

  /** The id of the request that is under way. */
  private @Nullable Long requested;

  private @Nullable String path;
  private int failures;
  private long failedAt;

  public OutputStagingFolder(CoordinatorContext context) {
    this.context = context;
  }

  /** Null until it has been made. */
  public @Nullable String path() {
    return path;
  }

  /** Asks for a folder, unless there is one, one is on its way, or the last try just failed. */
  public void request() {
    if (path == null
        && requested == null
        && context.hasPassed(Backoff.after(failures, FIRST_PAUSE), failedAt)) {
      requested = context.nextStamp();
      context.emit(new Action.MakeFolder(requested, Action.MakeFolder.Purpose.OUTPUT));
    }
  }

  /** Gives the folder up. One that is still being made is kept, since no task knows of it. */
  public void abandon() {
    path = null;
  }

  /** The next try is in another folder, after a pause. */
  public void onFailed(String reason) {
    path = null;
    requested = null;
    failedAt = context.now();
    context.log("A try to write the result failed: %s", reason);
    if (++failures == MOST_FAILURES) {
      context.fail("Nothing could be written to --output: %s", reason);
    }
  }

  /** Takes in the answer to its request, and returns false for any other event. */
  public boolean record(Event event) {
    if (event instanceof Event.FolderMade made && Objects.equals(requested, made.id())) {
      path = made.folder();
      requested = null;
    } else if (event instanceof Event.StorageFailed failed
        && Objects.equals(requested, failed.id())) {
      onFailed(failed.reason());
    } else {
      return false;
    }
    return true;
  }
}
