package io.weft.am.coordinator;

import io.weft.core.control.Duty;
import io.weft.core.control.PassResult;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One worker writes the model from the last checkpoint. Each try has a folder of its own, so a
 * worker that was given up and writes on disturbs nothing.
 */
final class Exporting implements Phase {
  private static final int MOST_FOLDER_FAILURES = 5;

  private record Try(long id, Task worker, long incarnation, @Nullable String folder) {}

  private final Parts parts;
  private final CheckpointRef checkpoint;
  private final @Nullable Map<String, Number> validation;
  private @Nullable Try present;
  private int folderFailures;
  private long notBefore;

  Exporting(Parts parts, CheckpointRef checkpoint, @Nullable Map<String, Number> validation) {
    this.parts = parts;
    this.checkpoint = checkpoint;
    this.validation = validation;
  }

  @Override
  public Phase advance() {
    if (present != null && present.worker().incarnation() != present.incarnation()) {
      present = null;
    }
    if (present == null
        && !parts.crew().members().isEmpty()
        && parts.context().now() >= notBefore) {
      Task worker = parts.crew().members().get(0);
      present = new Try(parts.context().nextStamp(), worker, worker.incarnation(), null);
      parts.context().emit(new Action.MakeFolder(present.id(), Action.MakeFolder.Purpose.MODEL));
    }
    if (present != null
        && present.folder() != null
        && Crew.resultOf(present.worker()) instanceof PassResult.Exported exported) {
      return new Succeeded(present.folder(), exported.sha256(), validation);
    }
    return this;
  }

  void onFolderMade(long id, String folder) {
    if (present != null && present.id() == id) {
      present = new Try(id, present.worker(), present.incarnation(), folder);
    }
  }

  void onStorageFailed(long id, String reason) {
    if (present != null && present.id() == id) {
      present = null;
      notBefore = parts.context().now() + (1000L << folderFailures);
      if (++folderFailures == MOST_FOLDER_FAILURES) {
        parts.context().fail("The model could not be written to --output: " + reason);
      }
    }
  }

  @Override
  public Duty dutyOf(Task worker) {
    return present != null && present.worker().equals(worker) && present.folder() != null
        ? new Duty.Export(checkpoint.path(), present.folder())
        : new Duty.Idle();
  }

  @Override
  public String activity() {
    return "writing the model";
  }
}
