package io.weft.core.control;

import io.weft.core.storage.ModelPart;
import io.weft.core.storage.StoredFile;
import io.weft.core.training.TrainingPosition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a running task tells the master about itself. */
public sealed interface TaskState {
  /**
   * A worker.
   *
   * @param term of the orders that it follows; 0 before any
   * @param lanes those that it trains, so that a new master can leave them where they are
   * @param result set once the assignment is done, if it has one
   */
  record Worker(long term, List<Integer> lanes, @Nullable PassResult result) implements TaskState {}

  /**
   * A server.
   *
   * @param generation the one that {@code stage} is about; 0 before any
   * @param cut the newest checkpoint attempt that it has heard of in this generation
   */
  record Server(int port, long generation, Stage stage, @Nullable CutState cut)
      implements TaskState {}

  /** A container for a user's own program that has not been given a run. */
  record NoRun() implements TaskState {}

  /**
   * A container with a run of a user's own program.
   *
   * @param steps those that it has finished and not yet seen committed, in rising order
   * @param transferred the outcome of the newest transfer that has ended
   */
  record Program(RunSpec run, RunStage stage, List<Long> steps, @Nullable Transferred transferred)
      implements TaskState {}

  /**
   * The outcome of a {@link Assignment.Transfer}.
   *
   * @param names for the program's output, the name that each part has there
   * @param folderFiles the files of {@code --checkpoint-folder} that it has covered, and that its
   *     own container wrote
   * @param uses the earlier checkpoints that hold some of those, by name
   */
  record Transferred(
      long id,
      List<StoredFile> parts,
      List<String> names,
      List<String> folderFiles,
      List<String> uses,
      @Nullable String error) {
    public Transferred(
        long id, List<StoredFile> parts, List<String> names, @Nullable String error) {
      this(id, parts, names, List.of(), List.of(), error);
    }
  }

  /** How far a server is with its generation. */
  sealed interface Stage {
    /** Holds no model and serves nothing. */
    record Empty() implements Stage {}

    /** The checkpoint that it was told to load is not whole. */
    record Damaged(String message) implements Stage {}

    /** Takes batches. */
    record Serving() implements Stage {}

    /**
     * In a job that stops early, has applied every batch of so many epochs and none of the next.
     */
    record EpochEnded(int epochs) implements Stage {}

    /** Has applied every batch of every epoch. */
    record Finished() implements Stage {}

    /** Has written its part of the model to this folder. */
    record Exported(String folder, ModelPart part) implements Stage {}

    /** Could not write its part of the model to this folder. */
    record ExportFailed(String folder, String reason) implements Stage {}
  }

  /** How far a server is with a {@link Assignment.Cut}. */
  sealed interface CutState {
    long id();

    /**
     * Applies nothing past these cursors.
     *
     * @param changes null if it has taken no snapshot in this generation
     */
    record Held(long id, List<Long> cursors, @Nullable Changes changes) implements CutState {}

    /** Has taken its snapshot, and trains on while that is written. */
    record Writing(long id) implements CutState {}

    /** Its part is on disk. */
    record Written(long id, StoredFile part, TrainingPosition position) implements CutState {}

    /** Gave up; if {@code late}, because the target was not reached in time. */
    record Dropped(long id, String reason, boolean late) implements CutState {}
  }

  /** The size of a server's rows that have changed since the cut {@code since}, and of them all. */
  record Changes(long since, long bytes, long wholeBytes) {}
}
