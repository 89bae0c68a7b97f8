package io.weft.it.frameworks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.weft.it.fixture.LoneScorer;
import io.weft.it.fixture.ThreeClassTable;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.Rule;
import org.junit.Test;

/**
 * XGBoost's workers listen on every interface, so these run in a network namespace of their own.
 */
public class BoostingIT {
  private static final int ROUNDS = 2000;

  /** The count in XGBoost's binary JSON: the name, a string's marker and length, and digits. */
  private static final Pattern TREES = Pattern.compile("num_treesSL.{8}(\\d+)", Pattern.DOTALL);

  private static final String SCORE_ONES =
      """
      import sys, numpy, xgboost
      booster = xgboost.Booster(model_file=sys.argv[1])
      print(booster.predict(xgboost.DMatrix(numpy.ones((1, 2)))).ravel()[-1])
      """;

  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void theGroupFormsAgainAfterEveryDeathAndEndsWithTheRoundsAskedFor() throws IOException {
    Submission submission =
        workspace
            .logistic()
            .with("--model xgboost --learning-rate 0.05 --checkpoint-every 1s --epochs " + ROUNDS)
            .withParam("max_depth", 2);
    Summary alone =
        workspace
            .run(submission.with("--workers 1").with("--output", workspace.path("alone")))
            .finish()
            .summary();

    Job job =
        workspace.start(submission.with("--workers 4 --max-restarts 1 --heartbeat-timeout 5m"));
    Status first = job.await("boosting", Status::isWhole);
    // While one worker is frozen no round can end, so each fault is sure to find the job under way.
    ProcessHandle frozenWorker = job.process(first.task("worker-0").pid());
    Processes.freeze(frozenWorker);
    job.kill(first.task("worker-1").pid());
    job.kill(first.task("worker-2").agentPid());
    job.awaitReplacement(first.task("worker-1"));
    Status rejoined = job.awaitReplacement(first.task("worker-2"));
    letARoundEnd(job, frozenWorker);
    job.awaitCheckpoint();
    job.kill(first.task("server-0").pid());
    job.awaitReplacement(first.task("server-0"));
    letARoundEnd(job, frozenWorker);
    // These two have no restart left.
    job.kill(rejoined.task("worker-1").pid());
    job.kill(rejoined.task("worker-2").pid());
    Status last = job.await("two workers", status -> status.workersAtWork() == 2);
    assertThat(last.step()).isLessThan(ROUNDS);
    assertThat(List.of("worker-0", "worker-3"))
        .allMatch(name -> last.task(name).pid() == first.task(name).pid());
    Processes.signal("CONT", frozenWorker);

    Summary summary = job.finish().expect(0).summary();
    assertThat(summary.rowsPerEpoch())
        .isEqualTo(Collections.nCopies(ROUNDS, (long) Workspace.ROWS));
    assertThat(treesOf(job)).isEqualTo(ROUNDS);
    assertThat(summary.measure("logloss")).isCloseTo(alone.measure("logloss"), within(0.003));
    assertThat(summary.recoveries())
        .extracting(Summary.Recovery::task)
        .containsOnly("worker-1", "worker-2", "server-0");
  }

  @Test
  public void aTableWithCategoriesIsBoostedScoredAndBoostedFurther() throws Exception {
    ThreeClassTable plants = new ThreeClassTable();
    workspace.write("plants.csv", plants.next(3000));
    workspace.write(
        "today.csv",
        ThreeClassTable.HEADER
            + "\na,5100,clay,0.01,fern\nb,,peat,0.02,moss\nc,6900,loam,0.01,reed\n");
    Submission submission =
        Submission.of(workspace.path("plants.csv"), workspace.path("out"))
            .with("--model xgboost --label kind --ignore id --epochs 20")
            .withParam("objective", "multi:softprob");

    Job job = workspace.run(submission);

    List<String> scored =
        workspace
            .run(
                Submission.predict(
                        workspace.path("out"),
                        workspace.path("today.csv"),
                        workspace.path("scores"))
                    .with("--id id,kind"))
            .predictions();
    assertThat(scored)
        .hasSize(4)
        .anyMatch(line -> line.startsWith("a,fern,fern,"))
        .anyMatch(line -> line.startsWith("b,moss,moss,"));
    try (LoneScorer scorer = new LoneScorer(job, workspace.newFolder(), "weft-xgboost.jar")) {
      assertThat(scorer.score(Map.of("height", 5100, "soil", "clay", "width", 0.01)))
          .isCloseTo(
              Double.parseDouble(Splitter.on(',').splitToList(scored.get(1)).get(3)), within(1e-6));
    }
    // More workers than rows, so some have none.
    Job further =
        workspace.run(
            submission
                .with("--input", workspace.path("today.csv"))
                .with("--output", workspace.path("further"))
                .with("--init-model", workspace.path("out"))
                .with("--epochs 2 --workers 4"));
    assertThat(treesOf(further)).isEqualTo(3 * 22);
  }

  @Test
  public void itStopsEarlyAndPublishesItsBestRound() {
    Job job =
        workspace.run(
            Submission.of(workspace.path("train"), workspace.path("out"))
                .with("--validation", workspace.path("validation"))
                .with("--model xgboost"));
    Summary summary = job.finish().summary();

    List<Double> losses = summary.training().validationPerEpoch();
    assertThat(losses).hasSizeBetween(21, 999);
    assertThat(treesOf(job))
        .isEqualTo(summary.training().bestEpoch())
        .isEqualTo(losses.indexOf(Collections.min(losses)) + 1);
    assertThat(summary.measure("logloss")).isCloseTo(Collections.min(losses), within(1e-5));
  }

  @Test
  public void aValueThatXgBoostRefusesIsRefusedBeforeSubmission() {
    Submission submission = workspace.logistic().with("--model xgboost").withParam("subsample", 7);

    assertThat(workspace.cluster().weft(submission.words()).expect(2).err())
        .contains("XGBoost refuses", "subsample")
        .doesNotContain("Submitted");
  }

  @Test
  public void theSavedBoosterScoresTheSameInXgBoostTwoAndThree() throws IOException {
    Object rows =
        workspace.write("rows", "1 0:5 1:1\n1 0:4 1:2\n0 0:1 1:1\n1 0:3 1:0.5\n".repeat(20));
    Object today = workspace.write("today", "1 0:1 1:1\n");
    for (String objective : List.of("binary:logistic", "multi:softprob", "count:poisson")) {
      String name = objective.replace(':', '-');
      Job job =
          workspace.run(
              Submission.of(rows, workspace.path(name))
                  .with("--model xgboost --epochs 3 --workers 1")
                  .withParam("objective", objective));
      String scored =
          workspace
              .run(Submission.predict(job.output(), today, workspace.path(name + ".scores")))
              .predictions()
              .get(1);
      Path booster =
          Files.write(workspace.newFile(name + ".ubj").toPath(), job.read("model/xgboost.ubj"));

      for (String environment : List.of("xgboost-2", "xgboost")) {
        List<?> words =
            List.of(Build.installed(environment + "/bin/python"), "-c", SCORE_ONES, booster);
        try (Child python = new Child(workspace.getRoot().toPath(), Map.of(), words)) {
          assertThat(Double.parseDouble(python.result().expect(0).out().strip()))
              .as("%s in %s", objective, environment)
              .isCloseTo(Double.parseDouble(scored.replaceFirst(".*,", "")), within(1e-5));
        }
      }
    }
  }

  @Test
  public void theFirstReleasesBoosterScoresAsItDid() throws Exception {
    File kept = Build.FIXTURES.resolve("0.1.0").toFile();
    List<String> lines = Files.readAllLines(new File(kept, "input/plants.csv").toPath());
    List<String> names = Splitter.on(',').splitToList(lines.get(0));
    double loss = 0;
    try (LoneScorer scorer = new LoneScorer(new File(kept, "xgboost/model"), "weft-xgboost.jar")) {
      for (String line : lines.subList(1, lines.size())) {
        Map<String, String> cells =
            Maps.toMap(names, name -> Splitter.on(',').splitToList(line).get(names.indexOf(name)));
        loss -=
            Math.log(
                cells.get("tall").equals("yes") ? scorer.score(cells) : 1 - scorer.score(cells));
      }
    }

    Summary then = Summary.parse(Files.readString(new File(kept, "xgboost/summary.json").toPath()));
    assertThat(loss / then.measure("rows")).isCloseTo(then.measure("logloss"), within(1e-5));
  }

  private static void letARoundEnd(Job job, ProcessHandle frozenWorker) {
    Processes.signal("CONT", frozenWorker);
    job.awaitProgress();
    Processes.freeze(frozenWorker);
  }

  private static int treesOf(Job job) {
    return Integer.parseInt(
        TREES
            .matcher(new String(job.read("model/xgboost.ubj"), ISO_8859_1))
            .results()
            .findFirst()
            .orElseThrow()
            .group(1));
  }
}
