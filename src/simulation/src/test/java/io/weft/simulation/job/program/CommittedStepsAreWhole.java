package io.weft.simulation.job.program;

import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.StoredCheckpoint;
import java.util.List;
import java.util.stream.LongStream;

/** A committed step holds one file of each rank that writes checkpoints, and all of that step. */
public final class CommittedStepsAreWhole implements Invariant {
  private final ProgramJob job;

  CommittedStepsAreWhole(ProgramJob job) {
    this.job = job;
  }

  @Override
  public void onCommit(StoredCheckpoint checkpoint) {
    List<RankFile> files = RankFile.allOf(checkpoint.files.values());
    require(!files.isEmpty(), "%s is empty", checkpoint.path);
    long writers = job.saving() == ProgramJob.Saving.EVERY_RANK ? files.get(0).ranks() : 1;
    List<Long> ranks = files.stream().map(RankFile::rank).sorted().toList();
    require(
        ranks.equals(LongStream.range(0, writers).boxed().toList()),
        "%s has the files of ranks %s, of %s writers",
        checkpoint.path,
        ranks,
        writers);
    long step = checkpoint.step;
    require(
        files.stream().allMatch(file -> file.step() == step),
        "%s is step %s, and holds %s",
        checkpoint.path,
        step,
        files);
  }
}
