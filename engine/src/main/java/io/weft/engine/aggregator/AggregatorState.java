package io.weft.engine.aggregator;

import com.google.common.io.LittleEndianDataInputStream;
import com.google.common.io.LittleEndianDataOutputStream;
import io.weft.core.FatalException;
import io.weft.core.task.CheckpointAttempt;
import io.weft.core.task.Disk;
import io.weft.core.training.EpochScore;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingPosition;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * A model's state after some rounds, with the history of those rounds. Immutable, so that a
 * checkpoint can be written from it while training goes on.
 *
 * @param bytes a pass trainer's numbers, or a booster; empty before the first round
 * @param rows the number of rows that each round went through
 * @param loss each round's loss, summed over its rows
 * @param scores in a job that stops early, how each round did on the validation rows
 * @param done whether no round is left to do
 */
public record AggregatorState(
    byte[] bytes, List<Long> rows, List<Double> loss, List<EpochScore> scores, boolean done) {
  static final String FILE = "state";

  private static final int VERSION = 1;

  /**
   * Reads the state from a checkpoint. It counts as done only if it has reached {@code end}, so a
   * finished job goes on if it is given more rounds.
   */
  public static AggregatorState read(Disk disk, String checkpoint, long end) throws IOException {
    ByteArrayOutputStream state = new ByteArrayOutputStream();
    TrainingPosition position =
        disk.read(
            checkpoint,
            FILE::equals,
            in -> {
              if (new LittleEndianDataInputStream(in).readInt() != VERSION) {
                throw new FatalException(
                    checkpoint + " is in a format that this version of Weft does not know.");
              }
              in.transferTo(state);
            });
    return new AggregatorState(
        state.toByteArray(),
        position.rowsPerEpoch(),
        position.lossPerEpoch(),
        position.scores(),
        position.cursors().get(0) >= end);
  }

  public int rounds() {
    return rows.size();
  }

  /**
   * The state after one more round for each of {@code losses}. Each of those rounds went through
   * {@code rowsEach} rows.
   */
  public AggregatorState plus(byte[] newState, long rowsEach, List<Double> losses, boolean ended) {
    return new AggregatorState(
        newState,
        Stream.concat(rows.stream(), losses.stream().map(each -> rowsEach)).toList(),
        Stream.concat(loss.stream(), losses.stream()).toList(),
        scores,
        ended);
  }

  /**
   * This state with the scores of its newest rounds. It is done if they show that it has stalled.
   */
  public AggregatorState judged(List<EpochScore> newest, int patience) {
    List<EpochScore> all = Stream.concat(scores.stream(), newest.stream()).toList();
    return new AggregatorState(
        bytes, rows, loss, all, done || EpochScore.haveStalled(all, patience));
  }

  CheckpointAttempt.Snapshot snapshot() {
    return (out, onProgress) -> {
      new LittleEndianDataOutputStream(out).writeInt(VERSION);
      out.write(bytes);
    };
  }

  TrainingPosition position(Schedule schedule) {
    long cursor = done ? schedule.end() : rounds();
    return new TrainingPosition(
        Collections.nCopies(schedule.lanes(), cursor), rounds(), rows, loss, scores);
  }
}
