package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.base.Splitter;
import io.weft.it.fixture.LoneScorer;
import io.weft.it.fixture.PublicData;
import io.weft.it.fixture.Weights;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Job;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.math3.linear.EigenDecomposition;
import org.apache.commons.math3.stat.correlation.Covariance;
import org.junit.Rule;
import org.junit.Test;

/** With default learning settings the models come near what scikit-learn reaches at convergence. */
public class RealDataIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void logisticOnA9aInSyncModeAndItsScores() throws Exception {
    Job job =
        workspace.run(
            on("a9a/a9a")
                .with("--validation", PublicData.file("a9a/a9a.t").toUri())
                .with("--workers 3 --servers 2 --mode sync"));

    Summary summary = job.finish().summary();
    assertThat(summary.rowsPerEpoch()).containsOnly(32_561L);
    assertThat(summary.measure("logloss")).isLessThanOrEqualTo(0.326);
    assertThat(summary.measure("auc")).isGreaterThanOrEqualTo(0.901);
    List<String> scored =
        workspace
            .run(
                Submission.predict(
                    job.output(), PublicData.file("a9a/a9a.t").toUri(), workspace.path("scores")))
            .predictions();
    List<String> rows = lines("a9a/a9a.t");
    assertThat(scored).hasSize(1 + rows.size());
    try (LoneScorer scorer = new LoneScorer(job, workspace.newFolder())) {
      for (int row = 0; row < rows.size(); row++) {
        assertThat(scorer.score(rows.get(row)))
            .isCloseTo(
                Double.parseDouble(scored.get(row + 1).replaceFirst(".*,", "")), within(1e-6));
      }
    }
  }

  @Test
  public void oneAndEightWorkersAgreeOnA9a() {
    Submission a9a = on("a9a/a9a").with("--validation", PublicData.file("a9a/a9a.t").toUri());

    assertThat(
            measure(
                a9a.with("--workers 8 --worker-memory 512m")
                    .with("--output", workspace.path("eight")),
                "logloss"))
        .isEqualTo(measure(a9a.with("--workers 1"), "logloss"))
        .isLessThan(0.3245);
  }

  @Test
  public void logisticOnAdultOnceTheTestLabelsLoseTheirFullStop() throws IOException {
    Submission adult = headerless(on("adult/adult.data"), 15);

    assertThat(
            workspace
                .start(adult.with("--validation", PublicData.file("adult/adult.test").toUri()))
                .finish()
                .expect(1)
                .err())
        .contains("adult.test line", "50K.", "full stop");

    workspace.write(
        "adult.test", Files.readString(PublicData.file("adult/adult.test")).replace(".\n", "\n"));
    assertThat(measure(adult.with("--validation", workspace.path("adult.test")), "logloss"))
        .isLessThanOrEqualTo(0.290);
  }

  @Test
  public void linearOnCalifornia() throws IOException {
    List<String> rows = lines("california/housing.csv");
    assertThat(
            measure(
                split(rows, i -> i == 0 || i % 5 != 0, i -> i % 5 == 0)
                    .with("--model linear --label median_house_value"),
                "rmse"))
        .isLessThanOrEqualTo(68_422);
  }

  @Test
  public void linearOnAbalone() throws IOException {
    assertThat(
            measure(
                headerless(split(lines("abalone/abalone.csv"), i -> i < 3133, i -> i >= 3133), 9)
                    .with("--model linear"),
                "rmse"))
        .isLessThanOrEqualTo(2.17);
  }

  @Test
  public void softmaxOnPenDigits() {
    assertThat(
            measure(
                penDigits()
                    .with("--model softmax")
                    .with("--validation", PublicData.file("pendigits/pendigits.tes").toUri()),
                "accuracy"))
        .isGreaterThanOrEqualTo(0.89);
  }

  @Test
  public void kmeansOnPenDigits() {
    assertThat(measure(penDigits().with("--model kmeans").withParam("k", 10), "inertia"))
        .isBetween(34.0e6, 35.5e6);
  }

  @Test
  public void pcaOnPenDigits() throws IOException {
    Job job = workspace.run(penDigits().with("--model pca").withParam("components", 16));

    double[][] rows =
        lines("pendigits/pendigits.tra").stream()
            .map(
                line ->
                    Splitter.on(',')
                        .splitToStream(line)
                        .limit(16)
                        .mapToDouble(Double::parseDouble)
                        .toArray())
            .toArray(double[][]::new);
    FloatBuffer saved = Weights.dense(job.read("model/weights.safetensors"), "variances");
    assertThat(saved.remaining()).isEqualTo(16);
    for (double variance :
        new EigenDecomposition(new Covariance(rows).getCovarianceMatrix()).getRealEigenvalues()) {
      assertThat(saved.get() / variance).isCloseTo(1, within(1e-6));
    }
  }

  private double measure(Submission submission, String name) {
    return workspace.run(submission).finish().summary().measure(name);
  }

  private Submission on(String name) {
    return Submission.of(PublicData.file(name).toUri(), workspace.path("out"));
  }

  private Submission penDigits() {
    return headerless(on("pendigits/pendigits.tra"), 17);
  }

  private Submission split(List<String> rows, IntPredicate trains, IntPredicate tests)
      throws IOException {
    return Submission.of(write("train.csv", rows, trains), workspace.path("out"))
        .with("--validation", write("test.csv", rows, tests));
  }

  private Object write(String name, List<String> rows, IntPredicate kept) throws IOException {
    return workspace.write(
        name,
        IntStream.range(0, rows.size())
            .filter(kept)
            .mapToObj(rows::get)
            .collect(Collectors.joining("\n")));
  }

  private static Submission headerless(Submission submission, int label) {
    return submission.with("--format csv --label " + label).withSwitch("--no-header");
  }

  private static List<String> lines(String name) throws IOException {
    return Files.readAllLines(PublicData.file(name));
  }
}
