package io.weft.core.control;

import io.weft.core.net.Address;
import io.weft.core.status.ModelOrigin;
import io.weft.core.storage.ModelPart;
import io.weft.core.training.GroupScores;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.Schedule;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a task should be doing. */
public sealed interface Assignment {
  /** Nothing. A worker keeps its parsed rows, and a server whatever it holds. */
  record Idle() implements Assignment {}

  /**
   * Read these lanes into the cache and count their rows; with an encoding, validation rows too.
   */
  record Survey(List<Integer> lanes) implements Assignment {}

  /** Sum up what these lanes' training rows hold. */
  record Profile(List<LaneRowCounts> lanes) implements Assignment {}

  /**
   * Score these lanes' rows, each into a new file in {@code folder}.
   *
   * @param servers null if the worker holds the model itself
   */
  record Predict(List<Integer> lanes, String folder, @Nullable Servers servers)
      implements Assignment {}

  /** Claim these lanes on every server and train them to their end. */
  record Train(List<LaneRowCounts> lanes, Servers servers, Schedule schedule)
      implements Assignment {}

  /**
   * Score these lanes' validation rows with the model that the servers and the checkpoint hold.
   *
   * @param servers null if the worker holds the model itself
   * @param inFull whether more is wanted than the loss
   * @param groupFolder where to write each lane's scores by group; null if there are no groups
   */
  record Validate(
      List<LaneRowCounts> lanes,
      @Nullable Servers servers,
      String checkpoint,
      boolean inFull,
      @Nullable String groupFolder)
      implements Assignment {}

  /** Work out the AUC of each group in these buckets. */
  record MeasureGroups(List<GroupScores.Bucket> buckets, String folder) implements Assignment {}

  /**
   * Do a step of an evaluation with one of the job's saved models, named as in {@code JobFiles}.
   */
  record Evaluate(String model, Assignment step) implements Assignment {}

  /**
   * Write the model in a checkpoint to {@code folder}, which exists and is for this try alone.
   *
   * @param servers the parameter servers, which hold that model; null if the job has none
   * @param parts what those have written to the folder
   * @param sample the lanes on whose first rows the columns' importance is measured
   */
  record Export(
      String checkpoint,
      String folder,
      @Nullable Servers servers,
      List<ModelPart> parts,
      List<LaneRowCounts> sample,
      ModelOrigin origin,
      @Nullable Map<String, Object> validation)
      implements Assignment {
    /** The columns' importance is measured on at most so many rows. */
    public static final int SAMPLE_ROWS = 1024;
  }

  /**
   * Be server {@code index} of {@code count}. A generation that is new to the server makes it drop
   * what it holds and load {@code checkpoint} or, with none, start from nothing. In a job that does
   * not train, {@code checkpoint} names one of its saved models.
   *
   * @param export a folder to write this server's part of the model to
   */
  record Serve(
      long generation,
      int index,
      int count,
      Schedule schedule,
      @Nullable String checkpoint,
      @Nullable Cut cut,
      @Nullable String export)
      implements Assignment {
    public Serve(
        long generation,
        int index,
        int count,
        Schedule schedule,
        @Nullable String checkpoint,
        @Nullable Cut cut) {
      this(generation, index, count, schedule, checkpoint, cut, null);
    }
  }

  /**
   * Run the user's program. A run that is new to the agent ends any other, restores its checkpoint
   * and reserves ports.
   *
   * @param cluster null until every rank is ready; once it is given, start the processes
   * @param saved the newest step that has been committed; the container may delete its copies of
   *     earlier steps
   */
  record Program(
      RunSpec run,
      @Nullable ClusterSpec cluster,
      ProgramCommand command,
      long saved,
      @Nullable Transfer transfer)
      implements Assignment {
    /** What is wanted of the processes. */
    public enum ProgramCommand {
      GO,

      /** Go on, but other ranks have ended: from now on idleness is a hang. */
      FINISH,
      /** Send SIGTERM, so that they can save. However they then end, that is no success. */
      TERMINATE,
      HALT,

      /** Halt, after saving Python's stacks. */
      DUMP_AND_HALT
    }
  }

  /** Files of a user's program to copy into {@code folder}. Each try has an id of its own. */
  sealed interface Transfer {
    long id();

    String folder();

    /**
     * A finished step.
     *
     * @param base a checkpoint whose files of {@code --checkpoint-folder} need no second upload
     * @param firstFiles what the first worker has sent of that folder, which another adds to
     */
    record Step(long id, String folder, long step, @Nullable String base, List<String> firstFiles)
        implements Transfer {}

    /** The program's output. {@code firstFiles} is as for a {@link Step}. */
    record Output(long id, String folder, List<String> firstFiles) implements Transfer {}

    /** The newest step, as the output of a program that has left no other. */
    record LastStep(long id, String folder) implements Transfer {}
  }

  /** The servers of one generation, in order. */
  record Servers(long generation, List<Address> addresses) {}

  /**
   * A checkpoint in the making. Without a target: apply nothing more, and report the cursors. With
   * one: go on to exactly those cursors, take a snapshot, and write it to {@code folder}.
   *
   * @param holdMillis how long a server holds training up before it drops the attempt
   * @param increment whether to write only what has changed since the last snapshot
   */
  record Cut(
      long id, String folder, long holdMillis, @Nullable List<Long> target, boolean increment) {}
}
