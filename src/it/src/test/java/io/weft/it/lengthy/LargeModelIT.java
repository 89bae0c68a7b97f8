package io.weft.it.lengthy;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.weft.it.fixture.LoneScorer;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.fs.Path;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;

/**
 * A model of over 4 GB, with workers and a master of 512 MB. Each job runs twice, the second time
 * with a server killed. It needs 16 GB of memory and 40 GB of disk.
 */
public class LargeModelIT {
  private static final int ROWS = 420_000;
  private static final int KEYS_IN_A_ROW = 10;
  private static final String SMALL = "--worker-memory 512m --master-memory 512m";
  private static final Duration DEADLINE = Duration.ofMinutes(15);

  @Rule public final Workspace workspace = new Workspace();

  @After
  public void freeTheDisk() throws IOException {
    workspace.cluster().hdfs().delete(workspace.path("train").getParent(), true);
  }

  @Test
  public void itIsTrainedSavedContinuedEvaluatedAndScoredWhateverServerDies() throws Exception {
    Path all = write("all", ROWS, 1);
    Path some = write("some", ROWS / 5, 5);
    String training = SMALL + " --model fm --epochs 1 --checkpoint-every 1h --checkpoints-kept 1";

    Submission first =
        Submission.of(all, "")
            .with(training)
            .withParam("factors", 256)
            .with("--servers 3 --server-memory 4g");
    String trained = run(first, "first").finish().summary().modelSha256();
    remove("first");
    assertThat(
            run(first, "first", "training", "writing the model").finish().summary().modelSha256())
        .isEqualTo(trained);
    JsonObject inspected =
        JsonParser.parseString(
                workspace
                    .cluster()
                    .weft("inspect", workspace.path("first"), "--json")
                    .expect(0)
                    .out())
            .getAsJsonObject();
    assertThat(inspected.get("bytes").getAsLong()).isGreaterThan(4L << 30);
    assertThat(inspected.get("files").getAsInt()).isEqualTo(4);

    Submission second =
        Submission.of(some, "")
            .with(training)
            .with("--init-model", workspace.path("first"))
            .with("--servers 2 --server-memory 6g");
    String continued = run(second, "second").finish().summary().modelSha256();
    remove("second");
    assertThat(run(second, "second", "loading").finish().summary().modelSha256())
        .isEqualTo(continued)
        .isNotEqualTo(trained);
    remove("first");

    Submission evaluate =
        Submission.evaluate(workspace.path("second"), all, "")
            .with(SMALL)
            .with("--server-memory 3g");
    Summary measured = run(evaluate, "measured").finish().summary();
    assertThat(measured.measure("auc")).isGreaterThan(0.9);
    assertThat(run(evaluate, "measured-again", "validating").finish().summary().validation())
        .isEqualTo(measured.validation());

    Submission predict =
        Submission.predict(workspace.path("second"), all, "")
            .with(SMALL)
            .with("--server-memory 3g");
    List<String> scored = run(predict, "scored").predictions();
    assertThat(run(predict, "scored-again", "predicting").predictions().equals(scored)).isTrue();
    assertThat(scored).hasSize(1 + ROWS);

    java.nio.file.Path copy = workspace.getRoot().toPath().resolve("model");
    workspace
        .cluster()
        .hdfs()
        .copyToLocalFile(true, workspace.path("second/model"), new Path(copy.toUri()), true);
    try (LoneScorer scorer = new LoneScorer(copy.toFile())) {
      for (int row = 0; row < ROWS; row += 1001) {
        assertThat((float) scorer.score(line(row)))
            .isEqualTo(Float.parseFloat(scored.get(1 + row).substring(2)));
      }
    }
  }

  /** Runs a job that must succeed, and kills a server in each of these activities. */
  private Job run(Submission submission, String output, String... activities) throws IOException {
    Job job = workspace.start(submission.with("--output", workspace.path(output)));
    for (String activity : activities) {
      Status status =
          await(activity)
              .atMost(DEADLINE)
              .pollInterval(Duration.ofMillis(200))
              .until(
                  job::status,
                  now ->
                      now.hasEnded() || (now.isRunning() && now.activity().startsWith(activity)));
      job.kill(status.task("server-1").pid());
      job.await(
          "the server's end",
          now -> now.task("server-1").restarts() > status.task("server-1").restarts());
    }
    await("the end")
        .atMost(DEADLINE)
        .pollInterval(Duration.ofSeconds(2))
        .until(() -> job.status().hasEnded());
    Summary summary = job.finish().expect(0).summary();

    assertThat(summary.recoveries())
        .extracting(Summary.Recovery::task)
        .isEqualTo(Collections.nCopies(activities.length, "server-1"));
    remove(output + ".checkpoints");
    return job;
  }

  private void remove(String name) throws IOException {
    workspace.cluster().hdfs().delete(workspace.path(name), true);
  }

  private Path write(String name, int rows, int step) throws IOException {
    return workspace.write(
        name,
        IntStream.range(0, rows)
            .mapToObj(row -> line(row * step) + "\n")
            .collect(Collectors.joining()));
  }

  /** Every key is this row's own. */
  private static String line(int row) {
    return Integer.bitCount(row) % 2
        + LongStream.range(0, KEYS_IN_A_ROW)
            .mapToObj(i -> " " + ((long) row * KEYS_IN_A_ROW + i) + ":1")
            .collect(Collectors.joining());
  }
}
