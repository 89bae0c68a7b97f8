package io.weft.core.control;

import io.weft.core.net.Address;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a task should be doing. */
public sealed interface Duty {
  /** Nothing. A worker keeps its parsed rows, and a server whatever it holds. */
  record Idle() implements Duty {}

  /**
   * Read these lanes into the cache and count their rows; with an encoding, validation rows too.
   */
  record Survey(List<Integer> lanes) implements Duty {}

  /** Sum up what these lanes' training rows hold. */
  record Profile(List<LaneCensus> lanes) implements Duty {}

  /** Score these lanes' rows, each into a new file in {@code folder}. */
  record Predict(List<Integer> lanes, String folder) implements Duty {}

  /** Claim these lanes on every server and train them to their end. */
  record Train(List<LaneCensus> lanes, Servers servers, Schedule schedule) implements Duty {}

  /** Score these lanes' validation rows with the model that the servers and the checkpoint hold. */
  record Validate(List<LaneCensus> lanes, Servers servers, String checkpoint) implements Duty {}

  /** Write the model in a checkpoint to {@code folder}, which exists and is for this try alone. */
  record Export(String checkpoint, String folder) implements Duty {}

  /**
   * Be server {@code index} of {@code count}. A generation that is new to the server makes it drop
   * what it holds and load {@code checkpoint} or, with none, start from nothing.
   */
  record Serve(
      long generation,
      int index,
      int count,
      Schedule schedule,
      @Nullable String checkpoint,
      @Nullable Cut cut)
      implements Duty {}

  /**
   * Run the user's program. A run that is new to the agent ends any other, restores its checkpoint
   * and reserves ports.
   *
   * @param cast once it is given, start the processes
   * @param saved the newest step that has been committed; the container may forget earlier ones
   */
  record Program(Run run, @Nullable Cast cast, Cue cue, long saved, @Nullable Transfer transfer)
      implements Duty {
    /** What is wanted of the processes. */
    public enum Cue {
      GO,

      /** Go on, but other ranks have ended: from now on idleness is a hang. */
      FINISH,
      HALT,

      /** Halt, after saving Python's stacks. */
      DUMP_AND_HALT
    }
  }

  /** Copy a finished step, or with none the program's output, into {@code folder}. */
  record Transfer(long id, @Nullable Long step, String folder) {}

  /** The servers of one generation, in order. */
  record Servers(long generation, List<Address> addresses) {}

  /**
   * A checkpoint in the making. Without a target: apply nothing more, and report the cursors. With
   * one: go on to exactly those cursors, take a snapshot, and write it to {@code folder}.
   *
   * @param patienceMillis how long a server holds training up before it drops the attempt
   * @param increment whether to write only what has changed since the last snapshot
   */
  record Cut(
      long id,
      String folder,
      long patienceMillis,
      @Nullable List<Long> target,
      boolean increment) {}
}
