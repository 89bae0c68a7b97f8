package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.weft.it.fixture.LoneScorer;
import io.weft.it.fixture.Weights;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Job;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.math3.linear.EigenDecomposition;
import org.apache.commons.math3.stat.correlation.Covariance;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/**
 * The kinds of job that {@link RealDataIT} runs, on rows whose answer is known, so that they are
 * tested also without the public data. The table has no header. Its columns are x, y, the number of
 * one of three clouds of points that lie far apart, and {@code 2x - y} plus noise.
 */
public class GeneratedDataIT {
  private static final int ROWS = 3000;
  private static final double[][] CENTRES = {{0, 0}, {30, 0}, {0, 60}};

  @Rule public final Workspace workspace = new Workspace();

  private final double[][] points = new double[ROWS][];
  private double squaredDistances;
  private double squaredNoise;
  private Submission onTheTable;

  @Before
  public void writeTheTable() throws IOException {
    Random random = new Random(5);
    StringBuilder table = new StringBuilder();
    for (int row = 0; row < ROWS; row++) {
      int cloud = random.nextInt(CENTRES.length);
      double x = CENTRES[cloud][0] + random.nextGaussian();
      double y = CENTRES[cloud][1] + random.nextGaussian();
      double noise = 5 * random.nextGaussian();
      points[row] = new double[] {x, y};
      squaredDistances += Math.pow(x - CENTRES[cloud][0], 2) + Math.pow(y - CENTRES[cloud][1], 2);
      squaredNoise += noise * noise;
      table.append("%s,%s,%s,%s\n".formatted(x, y, cloud, 2 * x - y + noise));
    }
    Object file = workspace.write("table", table.toString());
    onTheTable =
        Submission.of(file, workspace.path("out"))
            .with("--validation", file)
            .with("--format csv")
            .withSwitch("--no-header");
  }

  @Test
  public void linearLeavesOnlyTheNoise() {
    assertThat(measure(onTheTable.with("--model linear --label 4 --ignore 3"), "rmse"))
        .isCloseTo(Math.sqrt(squaredNoise / ROWS), within(0.1));
  }

  @Test
  public void softmaxTellsTheCloudsApart() {
    assertThat(measure(onTheTable.with("--model softmax --label 3 --ignore 4"), "accuracy"))
        .isEqualTo(1);
  }

  @Test
  public void kmeansFindsTheClouds() {
    Submission kmeans = onTheTable.with("--model kmeans --ignore 3-4").withParam("k", 3);

    // A cloud's own mean is a little nearer to its points than the centre that made them.
    assertThat(measure(kmeans, "inertia")).isBetween(0.99 * squaredDistances, squaredDistances);
  }

  @Test
  public void pcaFindsTheEigenvaluesOfTheCovariance() {
    Job job = workspace.run(onTheTable.with("--model pca --ignore 3-4"));

    FloatBuffer saved = Weights.dense(job.read("model/weights.safetensors"), "variances");
    assertThat(saved.remaining()).isEqualTo(2);
    for (double variance :
        new EigenDecomposition(new Covariance(points).getCovarianceMatrix()).getRealEigenvalues()) {
      assertThat(saved.get() / variance).isCloseTo(1, within(1e-5));
    }
  }

  @Test
  public void predictAndTheJavaScorerAgreeOnLibSvm() throws Exception {
    Job job = workspace.run(workspace.logistic().with("--epochs 1"));
    List<String> rows =
        IntStream.rangeClosed(1, 40).mapToObj(i -> "0 %s:1 %s:0.5".formatted(i, 40 + i)).toList();
    Object today = workspace.write("today", String.join("\n", rows));

    List<String> scored =
        workspace
            .run(Submission.predict(job.output(), today, workspace.path("scores")))
            .predictions();

    assertThat(scored).hasSize(1 + rows.size()).doesNotHaveDuplicates();
    try (LoneScorer scorer = new LoneScorer(job, workspace.newFolder())) {
      for (int row = 0; row < rows.size(); row++) {
        double probability = Double.parseDouble(scored.get(row + 1).replaceFirst(".*,", ""));
        assertThat(scorer.score(rows.get(row))).isCloseTo(probability, within(1e-6));
      }
    }
  }

  private double measure(Submission submission, String name) {
    return workspace.run(submission).finish().summary().measure(name);
  }
}
