package io.weft.it.trainer;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * A local folder whose files tell each {@link ControlledTrainer} what to do. A test calls the
 * public methods, which write the files. The tasks call the others, which read them.
 */
public record TrainerControl(Path folder) {
  /** Names the folder to a job's tasks. */
  public static final String VARIABLE = "TRAINER_CONTROL_DIR";

  /** Long enough that a job of a few thousand batches outlasts any test that holds it back. */
  private static final Duration HELD_BATCH = Duration.ofMillis(100);

  private static final String HELD = "held";
  private static final String BATCH_TIMES = "batch-times";

  /** Makes training crawl, so that a fault is sure to find it under way. */
  public void holdBack() {
    touch(HELD);
  }

  public void letGo() {
    take(HELD);
  }

  /** Makes the tasks note when they compute, whichever account they run in. */
  public BatchTimes recordBatches() {
    touch(BATCH_TIMES);
    Path file = folder.resolve(BATCH_TIMES);
    file.toFile().setWritable(true, false);
    return new BatchTimes(file);
  }

  /** The task does this once, at its next batch. */
  public void order(String task, InjectedFault fault) {
    touch(task + "." + fault);
  }

  void beforeBatch() {
    String task = System.getenv("WEFT_TASK");
    for (InjectedFault fault : InjectedFault.values()) {
      if (take(task + "." + fault)) {
        fault.inject();
      }
    }

    if (folder.resolve(HELD).toFile().exists()) {
      LockSupport.parkNanos(HELD_BATCH.toNanos());
    }
  }

  /** Only for training, so that the validation of a sample does not pass for progress. */
  void noteTrainingBatch() {
    if (folder.resolve(BATCH_TIMES).toFile().exists()) {
      new BatchTimes(folder.resolve(BATCH_TIMES)).note(System.currentTimeMillis());
    }
  }

  private void touch(String name) {
    try {
      Files.write(folder.resolve(name), new byte[0]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean take(String name) {
    return folder.resolve(name).toFile().delete();
  }
}
