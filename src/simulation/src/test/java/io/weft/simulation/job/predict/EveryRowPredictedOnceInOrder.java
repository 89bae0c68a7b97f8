package io.weft.simulation.job.predict;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The published files, in the order of their names, hold each row of the input once, in the input's
 * order and with the model's score. Each file comes from one try, and a job that did not succeed
 * publishes none.
 */
public final class EveryRowPredictedOnceInOrder implements Invariant {
  private final PredictionJob job;
  private final SimulatedCluster cluster;

  EveryRowPredictedOnceInOrder(PredictionJob job, SimulatedCluster cluster) {
    this.job = job;
    this.cluster = cluster;
  }

  @Override
  public void onEnd(Summary summary) {
    Map<String, byte[]> files = cluster.hdfs.publishedFiles();
    // YARN may run out of attempts after a master has published, and before it has said so.
    Summary published = cluster.hdfs.publishedBy(cluster.application());
    boolean succeeded = (published == null ? summary : published).state() == JobState.SUCCEEDED;
    require(succeeded == (files != null), "a job that is %s published %s", summary.state(), files);
    if (succeeded) {
      List<Long> ids = new ArrayList<>();
      files.forEach(
          (name, bytes) -> ids.addAll(idsIn(name, new String(bytes, UTF_8).lines().toList())));
      require(
          ids.equals(job.dataset().ids()), "the files hold %s, not %s", ids, job.dataset().ids());
      require(
          published.rowsPerEpoch().equals(List.of(job.dataset().rows())),
          "the summary counts %s",
          published.rowsPerEpoch());
    }
  }

  private List<Long> idsIn(String name, List<String> lines) {
    require(lines.get(0).equals("id,try,prediction"), "%s begins with %s", name, lines.get(0));
    List<Long> ids = new ArrayList<>();
    Set<String> tries = new TreeSet<>();
    for (String line : lines.subList(1, lines.size())) {
      List<String> cells = Splitter.on(',').splitToList(line);
      long id = Long.parseLong(cells.get(0));
      require(
          Float.parseFloat(cells.get(2)) == PredictionJob.score(id),
          "%s has the wrong score in %s",
          name,
          line);
      ids.add(id);
      tries.add(cells.get(1));
    }
    require(tries.size() == 1, "%s was written by %s", name, tries);
    return ids;
  }
}
