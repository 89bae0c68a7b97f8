package io.weft.simulation.job.program;

import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * A job that succeeds publishes all the files of every rank, each from a run that succeeded. Where
 * the first worker decides, the other ranks may be missing, but never in part. Any other job
 * publishes nothing.
 */
public final class OutputIsWhole implements Invariant {
  private final ProgramJob job;
  private final SimulatedCluster cluster;
  private final List<SimulatedRank> started = new ArrayList<>();

  OutputIsWhole(ProgramJob job, SimulatedCluster cluster) {
    this.job = job;
    this.cluster = cluster;
  }

  @Override
  public void onFact(Object fact) {
    if (fact instanceof SimulatedRank rank) {
      started.add(rank);
    }
  }

  @Override
  public void onEnd(Summary summary) {
    Map<String, byte[]> published = cluster.hdfs.publishedFiles();
    if (summary.state() != JobState.SUCCEEDED) {
      // The last master may die between publishing and telling YARN.
      require(
          published == null || summary.diagnostics().equals("YARN has no attempt left."),
          "a job that did not succeed has output");
      return;
    }
    require(published != null && !published.isEmpty(), "nothing was published");
    List<RankFile> files = RankFile.allOf(published.values());
    for (RankFile file : files) {
      require(
          started.stream()
              .anyMatch(
                  rank ->
                      rank.application.number == file.application()
                          && rank.run.spec.id() == file.run()
                          && rank.hasSucceeded()),
          "%s is from a run that did not succeed",
          file);
    }
    Set<String> expected = new TreeSet<>();
    LongStream.concat(
            LongStream.range(0, job.framework().firstWorkerDecides() ? 1 : files.get(0).ranks()),
            files.stream().mapToLong(RankFile::rank))
        .forEach(rank -> expected.addAll(List.of("begun-" + rank, "ended-" + rank)));
    require(published.keySet().equals(expected), "%s is not %s", published.keySet(), expected);
  }
}
