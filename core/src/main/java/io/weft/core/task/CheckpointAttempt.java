package io.weft.core.task;

import io.weft.core.HumanReadable;
import io.weft.core.control.Assignment;
import io.weft.core.control.TaskState.CutState;
import io.weft.core.training.TrainingPosition;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A server's part in the master's newest attempt at a checkpoint: how far it has come, and the
 * writing of the server's file. Called on the server's thread, which trains on during the write.
 *
 * <pre>
 * any         -> none     orders with no attempt, or with a new one; a write is called off
 * none        -> Held     the server waits for other servers to have the same batches
 * none, Held  -> Writing  the snapshot has been taken
 * Held        -> Dropped  the servers did not agree in time
 * Writing     -> Written  the file is on disk
 * Writing     -> Dropped  the write failed
 * </pre>
 */
public final class CheckpointAttempt {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointAttempt.class);

  /** A model at one instant. The background thread writes it at most once, and closes it. */
  public interface Snapshot extends AutoCloseable {
    void writeTo(OutputStream out, ProgressCallback onProgress) throws IOException;

    @Override
    default void close() {}
  }

  private final Background background;
  private final Runnable onWritten;

  /** The attempt's id, or 0. Read by the writing thread, which gives up when it changes. */
  private volatile long wanted;

  private @Nullable CutState state;

  CheckpointAttempt(Background background, Runnable onWritten) {
    this.background = background;
    this.onWritten = onWritten;
  }

  public @Nullable CutState state() {
    return state;
  }

  /** Takes the attempt in the newest orders, and returns whether it differs from the last. */
  public boolean follow(Assignment.@Nullable Cut cut) {
    long id = cut == null ? 0 : cut.id();
    if (id == wanted) {
      return false;
    }
    if (state instanceof CutState.Held || state instanceof CutState.Writing) {
      LOG.info("The master has called off checkpoint attempt {}.", wanted);
    }
    wanted = id;
    state = null;
    return true;
  }

  /** Enters a state of the attempt that is being followed. */
  public void enter(CutState next) {
    if (next instanceof CutState.Dropped dropped) {
      LOG.warn("Checkpoint try {} is dropped: {}", dropped.id(), dropped.reason());
    }
    state = next;
  }

  /** Starts to write the server's file of the attempt that is being followed. */
  public void write(Assignment.Cut cut, String name, TrainingPosition position, Snapshot snapshot) {
    LOG.info(
        "Checkpoint try {}: writing {}/{}, after {} updates.",
        cut.id(),
        cut.folder(),
        name,
        position.updates());
    enter(new CutState.Writing(cut.id()));
    long began = background.monitor().nowNanos();
    ProgressCallback onProgress = background.progressWhile(() -> wanted == cut.id());
    background.run(
        () -> {
          try (snapshot) {
            return background
                .disk()
                .write(cut.folder(), name, out -> snapshot.writeTo(out, onProgress));
          }
        },
        file -> {
          LOG.info(
              "Checkpoint try {}: wrote {} in {}.",
              cut.id(),
              HumanReadable.size(file.length()),
              background.monitor().timeSince(began));
          finish(new CutState.Written(cut.id(), file, position));
        },
        e -> finish(new CutState.Dropped(cut.id(), e.toString(), false)));
  }

  private void finish(CutState outcome) {
    if (wanted == outcome.id()) {
      enter(outcome);
      onWritten.run();
    }
  }
}
