package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.weft.it.fixture.LoneScorer;
import io.weft.it.fixture.ThreeClassTable;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Job;
import io.weft.it.rig.Result;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.Rule;
import org.junit.Test;

/** A table is trained on, its model scores tomorrow's rows, and a later job starts from it. */
public class TableIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void fromAFolderOfPartsToPredictionsAndAWarmStart() throws Exception {
    ThreeClassTable plants = new ThreeClassTable();
    workspace.write("plants/day=1/part-0.csv", plants.next(4000));
    workspace.write(
        "plants/day=2/part-0.csv",
        "\ufeff" + plants.next(4000).replace("\n", "\r\n") + "x,tall,clay,0.1,fern");
    workspace.write("plants/_SUCCESS", "");
    List<String> today = plants.next(1000).lines().toList();
    workspace.write("today.csv", String.join("\n", today));
    Submission submission =
        Submission.of(workspace.path("plants"), workspace.path("out"))
            .with("--validation", workspace.path("today.csv"))
            .with("--model mlp --label kind --ignore id --max-bad-rows 1")
            .withParam("hidden", "32,16");

    Result result = workspace.cluster().weft(submission.words()).expect(0);

    Summary summary = result.summary();
    assertThat(result.err())
        .contains(
            "Label: kind", "categorical (soil)", "fern, moss, reed", "day=2/part-0.csv line 4002");
    assertThat(summary.rowsPerEpoch()).containsOnly(8000L);
    assertThat(summary.badRows()).isEqualTo(1);
    assertThat(summary.measure("accuracy")).isGreaterThan(0.95);

    // Without the label, and with the columns in another order.
    workspace.write(
        "unlabelled.csv",
        today.stream()
            .map(line -> line.replaceFirst("^([^,]*),(.*),[^,]*$", "$2,$1\n"))
            .collect(Collectors.joining()));
    List<String> scored =
        workspace
            .run(
                Submission.predict(
                        workspace.path("out"),
                        workspace.path("unlabelled.csv"),
                        workspace.path("scores"))
                    .with("--id id"))
            .predictions();

    assertThat(scored)
        .hasSameSizeAs(today)
        .startsWith("id,prediction,probability_fern,probability_moss,probability_reed");
    int right = 0;
    try (LoneScorer scorer =
        new LoneScorer(
            workspace.adopt(
                new Job(workspace.cluster(), summary.application(), submission.output())),
            workspace.newFolder())) {
      for (int row = 1; row < today.size(); row++) {
        List<String> cells =
            Splitter.onPattern(",(?! )")
                .trimResults(CharMatcher.is('"'))
                .splitToList(today.get(row));
        List<String> said = Splitter.on(',').splitToList(scored.get(row));
        assertThat(said.get(0)).isEqualTo(cells.get(0));
        assertThat(
                scorer.score(
                    Map.of("height", cells.get(1), "soil", cells.get(2), "width", cells.get(3))))
            .isCloseTo(Double.parseDouble(said.get(2)), within(1e-4));
        right += said.get(1).equals(cells.get(4)) ? 1 : 0;
      }
    }
    assertThat(right / 1000.0).isCloseTo(summary.measure("accuracy"), within(0.002));

    // Steps this small could learn nothing from a fresh start.
    Job warm =
        workspace.run(
            submission
                .with("--output", workspace.path("warm"))
                .with("--init-model", workspace.path("out"))
                .with("--epochs 1 --learning-rate 1e-9 --servers 2"));

    assertThat(warm.finish().summary().measure("logloss"))
        .isCloseTo(summary.measure("logloss"), within(1e-4));
  }

  @Test
  public void sparksOrcAndParquetGiveOneModel() throws IOException {
    List<String> hashes = new ArrayList<>();
    for (String name : List.of("nested.zstd.orc", "nested.parquet")) {
      Path file = Build.HOME.resolve("data/src/test/resources/io/weft/data/" + name);
      Summary summary =
          workspace
              .run(
                  Submission.of(file.toUri(), workspace.path(name + ".out"))
                      .with("--label 1 --epochs 1 --workers 1"))
              .finish()
              .summary();
      assertThat(summary.rowsPerEpoch()).containsExactly(3L);
      hashes.add(summary.modelSha256());
    }
    assertThat(hashes.get(0)).isEqualTo(hashes.get(1));
  }

  @Test
  public void aThirdLabelFailsABinaryModelWithItsLine() throws IOException {
    workspace.write("train/part-2", "1 1:1\n7 2:1\n");

    assertThat(
            workspace
                .start(workspace.logistic().with("--workers 1"))
                .finish()
                .expect(1)
                .summary()
                .diagnostics())
        .contains("part-2 line 2", "7", "softmax");
  }
}
