package io.weft.simulation.quality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.weft.am.coordinator.common.Action;
import io.weft.client.cli.Command;
import io.weft.client.cli.CommandException;
import io.weft.core.status.JobEvent;
import io.weft.core.status.Summary;
import io.weft.core.task.Background;
import io.weft.engine.Scorer;
import io.weft.simulation.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** {@code evaluate}, and the end of a training job, which validates in the same way. */
public class EvaluationTest {
  private static final String HEADER = "y,user,x,w";
  private static final String BINARY = "--model logistic --label y --weight w --epochs 2 --input ";

  @Rule public final TemporaryFolder scratch = new TemporaryFolder();
  private Path train;
  private Path test;

  @Before
  public void writeRows() throws IOException {
    train = Tables.write(folder().resolve("train.csv"), HEADER, 2000, 1, EvaluationTest::row);
    test = Tables.write(folder().resolve("test.csv"), HEADER, 1500, 2, EvaluationTest::row);
  }

  @Test
  public void itsFiguresAreThoseOfTrainingsValidationWithServersAndWithout() throws IOException {
    for (String model :
        List.of(
            "logistic --label y --group user",
            "softmax --label x",
            "linear --label x",
            "kmeans --param k=3 --epochs 6")) {
      FileJob trained =
          new FileJob(
              folder(),
              "--model %s --weight w --input %s --validation %s".formatted(model, train, test));

      for (String servers : List.of("", "--servers 2")) {
        assertThat(evaluate(trained.model(), servers).succeeds().validation())
            .as(model)
            .isEqualTo(trained.succeeds().validation());
      }
    }
  }

  @Test
  public void theMeanAucWithinGroupsIsThatOfItsDefinition() throws IOException {
    Path model = new FileJob(folder(), BINARY + train).model();
    Scorer scorer = Scorer.load(model);
    // Each row as its label, score and weight. User 0 is a group like any other.
    Map<String, List<double[]>> groups = new HashMap<>();
    for (String line : Iterables.skip(Files.readAllLines(test), 1)) {
      List<String> cells = Splitter.on(',').splitToList(line);
      groups
          .computeIfAbsent(cells.get(1), user -> new ArrayList<>())
          .add(
              new double[] {
                Double.parseDouble(cells.get(0)),
                scorer.score(Map.of("user", cells.get(1), "x", cells.get(2))).value(),
                Double.parseDouble(cells.get(3))
              });
    }
    double[] aucs =
        groups.values().stream()
            .mapToDouble(EvaluationTest::auc)
            .filter(Double::isFinite)
            .toArray();

    for (int lanes : new int[] {1, 7, 70}) {
      FileJob job = evaluate(model, "--group user --workers 1 --lanes " + lanes);
      assertThat(job.figure("groups")).isEqualTo(aucs.length).isLessThan(groups.size());
      assertThat(job.figure("groupAuc"))
          .isCloseTo(Arrays.stream(aucs).average().orElseThrow(), within(1e-6));
    }
  }

  @Test
  public void aSecondModelWithOtherColumnsIsMeasuredOnTheSameRows() throws IOException {
    Path good = new FileJob(folder(), BINARY + train).model();
    Path poor = new FileJob(folder(), BINARY + train + " --ignore x").model();

    for (String servers : List.of("", " --servers 2")) {
      Summary summary = evaluate(poor, "--group user --against " + good + servers).succeeds();

      assertThat(summary.validation())
          .isEqualTo(evaluate(poor, "--group user").succeeds().validation());
      assertThat(summary.against().validation())
          .isEqualTo(evaluate(good, "--group user").succeeds().validation());
      assertThat(summary.better()).isEqualTo("file:" + good);
    }
    assertThat(evaluate(good, "--against " + poor).succeeds().better()).isEqualTo("file:" + good);
  }

  @Test
  public void modelsThatCannotBeComparedAreRefused() throws IOException {
    Path model = new FileJob(folder(), BINARY + train).model();
    Map<String, String> reasons =
        Map.of(
            BINARY + train + " --positive-class 0", "do not predict the same",
            "--model linear --label y --weight w --input " + train, "do not predict the same",
            "--model logistic --label y --ignore w --input " + train,
                "Name the column for both with --weight");
    for (Map.Entry<String, String> rival : reasons.entrySet()) {
      Path other = new FileJob(folder(), rival.getKey()).model();
      assertThatThrownBy(() -> evaluate(model, "--against " + other))
          .isInstanceOf(CommandException.class)
          .hasMessageContaining(rival.getValue());
    }
  }

  @Test
  public void modelsThatSkipDifferentBadRowsAreNotCompared() throws IOException {
    Path ofX = new FileJob(folder(), BINARY + train + " --ignore user").model();
    Path ofUser = new FileJob(folder(), BINARY + train + " --ignore x --numeric user").model();
    List<String> lines = new ArrayList<>(Files.readAllLines(test));
    lines.set(5, "1,bad,1,1");
    lines.set(1400, "1,1,bad,1");
    Files.write(test, lines);

    assertThat(evaluate(ofX, "--max-bad-rows 5 --against " + ofUser).scenario().fails())
        .contains("not be measured on the same rows");
  }

  @Test
  public void aColumnThatIsMisnamedIsRefusedAndNotTakenForTheModelsOwn() throws IOException {
    Path model = new FileJob(folder(), BINARY + train + " --group user").model();

    for (String flag : List.of("--label", "--weight", "--group")) {
      assertThatThrownBy(() -> evaluate(model, flag + " nope"))
          .hasMessageContaining("has no column \"nope\" for " + flag);
    }
  }

  @Test
  public void rowsWithoutAnyWeightAreNoEvaluation() throws IOException {
    Path model = new FileJob(folder(), BINARY + train).model();
    Files.write(test, List.of(HEADER, "1,1,1,0", "0,2,2,0"));

    assertThat(evaluate(model, "").scenario().fails()).contains("weight 0");
  }

  @Test
  public void noDeathInAnEvaluationChangesAFigure() throws IOException {
    Path model = new FileJob(folder(), BINARY + train).model();
    String options =
        "--servers 2 --group user --against "
            + new FileJob(folder(), BINARY + train + " --ignore x").model();
    Summary expected = evaluate(model, options).succeeds();

    assertThat(withEachDeath(() -> evaluate(model, options), "loading", "validating"))
        .allSatisfy(
            summary -> {
              assertThat(summary.validation()).isEqualTo(expected.validation());
              assertThat(summary.against()).isEqualTo(expected.against());
            });
  }

  @Test
  public void noDeathWhileTheBestEpochIsPublishedChangesTheModel() throws IOException {
    // Validation rows with the other labels make the first epoch the best, so the servers must go
    // back to it.
    Path flipped =
        Tables.write(
            folder().resolve("flipped.csv"),
            HEADER,
            500,
            3,
            random -> {
              List<Object> cells = new ArrayList<>(row(random));
              cells.set(0, 1 - (Integer) cells.get(0));
              return cells;
            });
    String options =
        "--model logistic --label y --weight w --group user --learning-rate 0.02 --patience 1 --servers 2 --input %s --validation %s"
            .formatted(train, flipped);
    FileJob undisturbed = new FileJob(folder(), options);
    Summary expected = undisturbed.succeeds();
    assertThat(expected.training().bestEpoch()).isEqualTo(1);
    assertThat(undisturbed.figure("logloss"))
        .isCloseTo(expected.training().validationPerEpoch().get(0), within(1e-6));
    assertThat(undisturbed.scenario().messages(JobEvent.Type.RESTORE)).isEmpty();

    assertThat(withEachDeath(() -> new FileJob(folder(), options), "writing the model"))
        .allSatisfy(
            summary -> {
              assertThat(summary.modelSha256()).isEqualTo(expected.modelSha256());
              assertThat(summary.validation()).isEqualTo(expected.validation());
            });
  }

  /**
   * Runs the job once for each kind of process and each of some moments in the activities, and
   * kills that process then.
   */
  private static List<Summary> withEachDeath(
      Background.BlockingCall<FileJob> jobs, String... activities) throws IOException {
    List<Summary> summaries = new ArrayList<>();
    for (String victim : List.of("server-1", "worker-0", "master")) {
      int struck = 0;
      for (int turn = 0; turn < 8; turn++) {
        FileJob job = jobs.run();
        Scenario scenario = job.scenario();
        int[] left = {turn};
        scenario.cluster.onAction =
            action -> {
              if (action instanceof Action.Send
                  && Stream.of(activities)
                      .anyMatch(scenario.master().coordinator().status().activity()::startsWith)
                  && left[0]-- == 0) {
                scenario.cluster.scheduler.after(
                    0,
                    victim.equals("master")
                        ? scenario.master()::kill
                        : scenario.process(victim)::crash);
              }
            };
        summaries.add(job.succeeds());
        struck += job.succeeds().recoveries().size();
      }
      assertThat(struck).as("deaths of %s", victim).isGreaterThan(1);
    }
    return summaries;
  }

  /** Few values of x, so that many rows tie. Some users have a row or two. */
  private static List<?> row(Random random) {
    int x = random.nextInt(5);
    int user = (int) Math.pow(200, random.nextDouble()) - 1;
    return List.of(Tables.flip(random, x - 2 + user % 2), user, x, 1 + random.nextInt(3));
  }

  private static double auc(List<double[]> rows) {
    double wins = 0;
    double pairs = 0;
    for (double[] one : rows) {
      for (double[] other : rows) {
        double weight = one[0] > other[0] ? one[2] * other[2] : 0;
        pairs += weight;
        wins += weight * (Math.signum(one[1] - other[1]) + 1) / 2;
      }
    }
    return wins / pairs;
  }

  private FileJob evaluate(Path model, String options) throws IOException {
    return new FileJob(
        folder(), Command.EVALUATE, "--model-dir %s --input %s %s".formatted(model, test, options));
  }

  private Path folder() {
    return scratch.getRoot().toPath();
  }
}
