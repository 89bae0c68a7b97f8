package io.weft.simulation.job.aggregated;

import io.weft.core.training.TrainingPosition;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.StoredCheckpoint;
import java.util.Collections;
import java.util.stream.Stream;

/**
 * A committed checkpoint holds the state after a whole number of rounds, each over every row, and
 * its position says the same number.
 */
public final class CheckpointsHoldWholeRounds implements Invariant {
  private final AggregatedJob job;

  CheckpointsHoldWholeRounds(AggregatedJob job) {
    this.job = job;
  }

  @Override
  public void onCommit(StoredCheckpoint checkpoint) {
    int rounds = job.roundsIn(AggregatedJob.stateIn(checkpoint));
    TrainingPosition position = checkpoint.position;
    // The cursors of passes that have settled early are at the end.
    boolean cursorsAgree =
        Stream.of(rounds, job.epochs())
            .anyMatch(
                cursor ->
                    position
                        .cursors()
                        .equals(Collections.nCopies(job.dataset().lanes(), (long) cursor)));
    require(
        position.updates() == rounds
            && position.rowsPerEpoch().equals(Collections.nCopies(rounds, job.dataset().rows()))
            && cursorsAgree,
        "%s holds %s rounds, but says %s",
        checkpoint.path,
        rounds,
        position);
  }
}
