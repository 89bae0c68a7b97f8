package io.weft.am.coordinator.driver;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CoordinatorContext;
import org.jspecify.annotations.Nullable;

/** A staging folder among the job's output, asked for again until there is one. */
public final class StagingFolderRequest {
  private static final int MOST_FAILURES = 5;

  private final CoordinatorContext context;

  /** Of the request that is under way or was answered; 0 for none. */
  private long id;

  private @Nullable String path;
  private int failures;
  private long notBefore;

  public StagingFolderRequest(CoordinatorContext context) {
    this.context = context;
  }

  /** Null until it has been made. */
  public @Nullable String path() {
    return path;
  }

  public void maybeRequest() {
    if (id == 0 && context.now() >= notBefore) {
      id = context.nextStamp();
      context.emit(new Action.MakeFolder(id, Action.MakeFolder.Purpose.OUTPUT));
    }
  }

  /** The next request will be for another folder. */
  public void forget() {
    id = 0;
    path = null;
  }

  /** Returns whether the folder is the one that was asked for. */
  public boolean onMade(long madeId, String folder) {
    path = madeId == id ? folder : path;
    return madeId == id;
  }

  public void onFailed(long failedId, String reason) {
    if (failedId == id && id != 0) {
      onWriteFailed(reason);
    }
  }

  /** The next try is in another folder, after a pause. */
  public void onWriteFailed(String reason) {
    forget();
    notBefore = context.now() + (1000L << failures);
    if (++failures == MOST_FAILURES) {
      context.fail("Nothing could be written to --output: " + reason);
    }
  }
}
