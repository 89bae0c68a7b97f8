package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;

/** What a job with no options for learning must do on real workers. */
public class DefaultsIT {
  @Rule public final Workspace workspace = new Workspace();

  private final Random random = new Random(3);

  @Test
  public void oneAndEightWorkersAgreeOnColumnsThatAllMeasureOneThing() throws IOException {
    Submission linear =
        Submission.of(workspace.write("train.csv", correlated(8000)), workspace.path("one"))
            .with("--validation", workspace.write("test.csv", correlated(2000)))
            .with("--model linear --label c0");

    Summary one = summaryOf(linear.with("--workers 1"));
    Summary eight =
        summaryOf(
            linear
                .with("--workers 8 --worker-memory 512m")
                .with("--output", workspace.path("eight")));

    assertThat(one.measure("rmse")).isLessThan(0.531);
    assertThat(eight.modelSha256()).isEqualTo(one.modelSha256());
  }

  @Test
  public void aJobThatStopsEarlyPublishesTheSameEpochWhateverDies() {
    Submission stopping =
        workspace
            .controlled()
            .with("--patience 2 --epochs 40 --workers 2 --servers 2 --learning-rate 1");
    Summary undisturbed = summaryOf(stopping.with("--output", workspace.path("undisturbed")));

    Job job = workspace.startHeldBack(stopping);
    Status first = job.awaitCheckpoint();
    job.kill(first.task("worker-1").pid());
    job.awaitReplacement(first.task("worker-1"));
    job.kill(first.task("server-0").pid());
    Status after = job.awaitReplacement(first.task("server-0"));
    job.kill(after.masterPid());
    workspace.control().letGo();
    Summary disturbed = job.finish().expect(0).summary();

    List<Double> losses = undisturbed.training().validationPerEpoch();
    assertThat(losses).hasSizeBetween(3, 39);
    assertThat(undisturbed.training().bestEpoch())
        .isEqualTo(losses.indexOf(Collections.min(losses)) + 1);
    assertThat(disturbed.recoveries())
        .extracting(Summary.Recovery::task)
        .contains("worker-1", "server-0", "master");
    assertThat(disturbed.training()).isEqualTo(undisturbed.training());
    assertThat(disturbed.modelSha256()).isEqualTo(undisturbed.modelSha256());
  }

  @Test
  public void aClientWithASmallHeapSubmitsTwentyThousandColumns() throws IOException {
    StringBuilder table = new StringBuilder(line(20_000, column -> "c" + column));
    for (int row = 0; row < 400; row++) {
      double cause = random.nextGaussian();
      table.append(
          line(
              20_000,
              column ->
                  column == 0
                      ? (cause > 0 ? "1" : "0")
                      : rounded(column == 1 ? cause : random.nextGaussian())));
    }
    List<Object> words = new ArrayList<>(List.of(Build.SCRIPT));
    words.addAll(
        Submission.of(workspace.write("wide.csv", table.toString()), workspace.path("out"))
            .with("--model fm --label c0 --epochs 1")
            .words());
    Map<String, String> environment =
        Map.of(
            "HADOOP_CONF_DIR",
            workspace.cluster().confFolder().toString(),
            "_JAVA_OPTIONS",
            "-Xmx512m");

    try (Child client = new Child(workspace.getRoot().toPath(), environment, words)) {
      assertThat(client.result().expect(0).err()).contains("Epoch 1 of 1: training loss 0.");
    }
  }

  private Summary summaryOf(Submission submission) {
    return workspace.run(submission).finish().summary();
  }

  /** The first column is the label. */
  private String correlated(int rows) {
    StringBuilder table = new StringBuilder(line(1000, column -> "c" + column));
    for (int row = 0; row < rows; row++) {
      double hidden = random.nextGaussian();
      table.append(
          line(1000, column -> rounded(hidden + random.nextGaussian() * (column == 0 ? 0.5 : 1))));
    }
    return table.toString();
  }

  private static String line(int lastColumn, IntFunction<String> cell) {
    return IntStream.rangeClosed(0, lastColumn)
        .mapToObj(cell)
        .collect(Collectors.joining(",", "", "\n"));
  }

  private static String rounded(double number) {
    return Double.toString(Math.round(number * 1000) / 1000.0);
  }
}
