package io.weft.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.ObjectArrays;
import com.google.common.collect.Sets;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Submission;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/**
 * Weft's measures and predictions against other tools: scikit-learn, Spark, and the examples that
 * score in Spark and in Python.
 */
public class ScoringIT {
  /** A column of each type, which is no feature. */
  private static final String ONLY_IDS = "row,price,day,cents,wide,tiny,flag,single,raw,clock";

  private static final String IDS = "user,site,at," + ONLY_IDS;

  @Rule public final Workspace workspace = new Workspace();
  private Path train;
  private Path test;

  @Before
  public void writeTables() throws Exception {
    train = local("train.parquet");
    test = local("test.parquet");
    python("write", train, 20_000, 1);
    python("write", test, 150_000, 2);
  }

  @Test
  public void twoClassesWithWeightsAndSparkReadsAndScoresAlike() throws Exception {
    assertAgrees("--model logistic --group user --cross site:tags,at:offer.bid", "y", "w");
    python("read_in_spark", test, local("scores/predictions"), IDS);

    Path spark = Path.of(python("spark_home").strip());
    Path classes = Files.createDirectory(local("classes"));
    run(
        Build.JAVA.resolveSibling("javac"),
        "-Xlint:all,-path,-classfile",
        "-Werror",
        "-proc:none",
        "-cp",
        Build.WEFT_JAR + ":" + spark + "/jars/*",
        "-d",
        classes,
        Build.HOME.resolve("examples/spark/ScoreTable.java"));
    run(Build.JAVA.resolveSibling("jar"), "cf", "score-table.jar", "-C", classes, ".");
    run(
        spark.resolve("bin/spark-submit"),
        "--master",
        "local[2]",
        "--conf",
        "spark.ui.enabled=false",
        "--class",
        "ScoreTable",
        "--jars",
        Build.WEFT_JAR,
        "score-table.jar",
        local("out/model"),
        test,
        local("scored"));

    python("compare_with_spark", local("scored"), local("scores/predictions"));
  }

  @Test
  public void twoClassesWithoutWeights() throws Exception {
    assertAgrees("--model fm --group user", "y", "none");
  }

  @Test
  public void severalClasses() throws Exception {
    assertAgrees("--model softmax", "kind", "w");
  }

  @Test
  public void aRegression() throws Exception {
    assertAgrees("--model linear", "amount", "w");
  }

  private void assertAgrees(String model, String label, String weight) throws Exception {
    Set<String> ignored =
        Sets.difference(Set.of("y", "kind", "amount", "w", ONLY_IDS), Set.of(label, weight));
    Submission training =
        Submission.of(train.toUri(), local("out").toUri())
            .with(model)
            .with("--label", label)
            .with("--ignore", String.join(",", ignored))
            .with("--epochs 3");
    workspace.run(weight.equals("none") ? training : training.with("--weight", weight));
    workspace.run(
        Submission.predict(local("out").toUri(), test.toUri(), local("scores").toUri())
            .with("--output-format parquet --id " + IDS));
    String summary =
        workspace
            .run(Submission.evaluate(local("out").toUri(), test.toUri(), workspace.path("verdict")))
            .text("summary.json");

    assertClose(
        "validation",
        JsonParser.parseString(summary).getAsJsonObject().get("validation"),
        JsonParser.parseString(
            python("measure", test, local("scores/predictions"), label, weight)));
    python(
        "score_in_python",
        Build.HOME.resolve("examples/python"),
        local("out/model"),
        test,
        local("scores/predictions"));
  }

  private static void assertClose(String name, JsonElement ours, JsonElement theirs) {
    if (theirs.isJsonObject()) {
      theirs
          .getAsJsonObject()
          .asMap()
          .forEach(
              (member, value) ->
                  assertClose(name + "." + member, ours.getAsJsonObject().get(member), value));
    } else if (theirs.isJsonArray()) {
      assertThat(ours.getAsJsonArray().size()).as(name).isEqualTo(theirs.getAsJsonArray().size());
      for (int i = 0; i < theirs.getAsJsonArray().size(); i++) {
        assertClose(
            name + "[" + i + "]", ours.getAsJsonArray().get(i), theirs.getAsJsonArray().get(i));
      }
    } else {
      assertThat(ours.getAsDouble()).as(name).isCloseTo(theirs.getAsDouble(), within(1e-4));
    }
  }

  private Path local(String name) {
    return workspace.getRoot().toPath().resolve(name);
  }

  private String python(Object... arguments) throws URISyntaxException {
    return run(
        ObjectArrays.concat(
            new Object[] {
              Build.peers().resolve("bin/python"),
              Path.of(ScoringIT.class.getResource("scoring.py").toURI())
            },
            arguments,
            Object.class));
  }

  private String run(Object... words) {
    try (Child child =
        new Child(
            local(""),
            Map.of(
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "PYSPARK_PYTHON",
                Build.peers().resolve("bin/python").toString(),
                "PYTHONDONTWRITEBYTECODE",
                "1"),
            List.of(words))) {
      return child.result().expect(0).out();
    }
  }
}
