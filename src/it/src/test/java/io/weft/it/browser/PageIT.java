package io.weft.it.browser;

import static io.weft.it.rig.Waiting.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.weft.it.fixture.Workspace;
import io.weft.it.gpu.StandIn;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.math.MathContext;
import java.net.URI;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;

/** The page in a real browser, through the ResourceManager's proxy, and the report from disk. */
public class PageIT {
  private static final String MARKUP = "<img src=x onerror=console.error(1)></script>";

  @Rule(order = -1)
  public final StandIn standIn = new StandIn();

  @Rule(order = 0)
  public final Workspace workspace = new Workspace();

  @Rule(order = 1)
  public final Browser browser = new Browser();

  @Test
  public void showsCurvesAKilledWorkerAndItsRecoveryLiveAndFromDisk() throws IOException {
    Job job =
        workspace.startHeldBack(
            workspace
                .controlled()
                .with("--workers 3 --checkpoint-every 5s")
                .with("--name", "nightly clicks"));
    Status.Task victim = job.awaitCheckpoint().task("worker-1");
    browser.open(job.report().getTrackingUrl());
    await("the page").until(() -> browser.text("#state").equals("RUNNING"));
    await("the curve of the loss").until(() -> browser.pixels("Loss", "--blue") > 0);
    assertThat(browser.pixels("Loss", "--bad")).isZero();

    job.kill(victim.pid());
    job.awaitReplacement(victim);
    await("the recovery on the page").untilAsserted(this::assertShowsTheKill);
    await("the worker's return").until(() -> browser.text("#events").contains("worker-1 joined"));
    assertThat(browser.text("#figures")).contains("Time left", "Validation loss", "4 of 4");
    assertThat(browser.text("#tasks tr:first-child"))
        .containsPattern("worker-0[\\s\\S]*localhost\\s+\\d+ MB of 1 GB");
    browser.screenshot("live");
    assertThat(fetch(job, "metrics"))
        .containsPattern(
            "\nweft_task_restarts\\{application=\"%s\",task=\"worker-1\"} 1\n".formatted(job.id()));
    assertThat(fetch(job, "api/status")).contains(job.report().getTrackingUrl());

    browser.open("about:blank");
    Summary summary = workspace.letFinish(job);
    browser.openReport(job.text("report.html"));
    assertShowsTheKill();
    assertThat(browser.text("#state")).isEqualTo("SUCCEEDED");
    assertThat(browser.text("#settings")).contains(summary.modelSha256());
    JsonArray losses =
        JsonParser.parseString(job.text("summary.json"))
            .getAsJsonObject()
            .getAsJsonObject("training")
            .getAsJsonArray("lossPerEpoch");
    assertThat(browser.text("#figures"))
        .as("the last epoch's loss")
        .containsPattern(
            "Training loss\\s+%s\\s"
                .formatted(
                    losses
                        .get(Workspace.EPOCHS - 1)
                        .getAsBigDecimal()
                        .round(new MathContext(4))
                        .stripTrailingZeros()));
    browser.screenshot("report");
  }

  @Test
  public void showsAProgramsReportsAndItsTextAsText() throws IOException {
    String script =
        """
        echo "$2"
        for step in $(seq 3000); do
          echo "{\\"step\\": $step, \\"values\\": {\\"$2\\": \\"$step\\"}}" >>"$WEFT_REPORT_DIR/rank-0"
          [ ! -e "$TEST_DIR/fail" ] || { echo "$2" >&2; exit 1; }
          sleep 0.1
        done
        """;
    Submission program =
        Submission.program(
            workspace.path("out"), "sh", "-ec", script, "sh", "-", MARKUP, "--api-key", "s3cret");
    Job job =
        workspace.start(
            new Submission("submit", workspace.script("").options(), program.command())
                .with("--workers 1 --max-restarts 0")
                .with("--name", MARKUP));
    job.await("a report", status -> status.step() > 5);
    // Without its last slash, where the proxy does not redirect.
    browser.open(job.report().getTrackingUrl().replaceFirst("/$", ""));
    await("the curve").until(() -> browser.pixels(MARKUP, "--blue") > 20);
    browser.click("#tasks button");
    await("the log").until(() -> browser.text("#dialog-text").contains(MARKUP));

    browser.open("about:blank");
    workspace.newFile("fail");
    job.finish().expect(1);
    browser.openReport(job.text("report.html"));
    for (String place : List.of("#name", "#cause", "#charts h3", "#output", "#settings")) {
      assertThat(browser.text(place)).as(place).contains(MARKUP);
    }
    browser.click("#tasks button");
    assertThat(browser.text("#dialog-text"))
        .as("the failed task's log")
        .contains("== stderr ==\n" + MARKUP);
    browser.click("dialog button");
    assertThat(browser.count("img")).isZero();
    assertThat(job.text("report.html")).doesNotContain("s3cret", workspace.getRoot().toString());
    browser.screenshot("failed");
    showsAThousandTasks(job.text("report.html"));
  }

  @Test
  public void showsEachTasksGpus() throws IOException {
    Job job =
        workspace.start(
            standIn.under(
                workspace
                    .script("until [ -e $TEST_DIR/go ]; do sleep 0.1; done")
                    .with("--framework pytorch --workers 1 --worker-gpus 2"),
                ""));
    Status.Task task =
        job.await("the program", status -> status.workersStarted() == 1).task("worker-0");
    browser.open(job.report().getTrackingUrl());

    await("the GPUs")
        .untilAsserted(
            () ->
                assertThat(browser.text("#tasks"))
                    .containsPattern("ranks 0 to 1[\\s\\S]*2 × Stand-in for a GPU, .* of 32 GB"));
    assertThat(browser.text("#gpus-heading")).isEqualTo("GPUs");
    assertThat(browser.evaluate("byId('tasks').rows[0].cells[3].title"))
        .isEqualTo(String.join("\n", task.gpus()));
    browser.open("about:blank");
  }

  @Test
  public void drawsTwoModelsSideBySideAndAConfusionMatrix() throws IOException {
    Random random = new Random(1);
    Path rows =
        workspace.write(
            "rows.csv",
            IntStream.range(0, 3000)
                .mapToObj(
                    row -> {
                      double x = random.nextGaussian();
                      double noisy = x + random.nextGaussian();
                      return "%s,%s,%s,%s\n"
                          .formatted(
                              noisy > 1 ? 1 : 0,
                              noisy > 1
                                  ? "high"
                                  : noisy > -1 ? "usual" : MARKUP.replaceAll("[,\"]", ""),
                              x,
                              row % 20);
                    })
                .collect(Collectors.joining("", "y,level,x,user\n", "")));
    workspace.run(
        Submission.of(rows, workspace.path("good")).with("--label y --ignore level --epochs 3"));
    workspace.run(
        Submission.of(rows, workspace.path("poor"))
            .with("--label y --ignore level --epochs 1 --learning-rate 0.01"));

    browser.openReport(
        workspace
            .run(
                Submission.evaluate(workspace.path("poor"), rows, workspace.path("verdict"))
                    .with("--against", workspace.path("good"))
                    .with("--group user"))
            .text("report.html"));
    assertThat(browser.text("#better")).endsWith("/good/model");
    assertThat(browser.text("#measures"))
        .contains("--model-dir", "--against", "PR-AUC", "Mean AUC within groups", "Observed rate");
    for (String line : List.of("--blue", "--teal")) {
      assertThat(browser.pixels("Calibration by decile", line)).as(line).isGreaterThan(20);
    }
    browser.screenshot("evaluation");

    browser.openReport(
        workspace
            .run(
                Submission.of(rows, workspace.path("levels"))
                    .with("--model softmax --label level --ignore y --epochs 2")
                    .with("--validation", rows))
            .text("report.html"));
    assertThat(browser.text("#measures")).contains("Confusion", "high", "usual", "<img");
    assertThat(browser.count("#measures .card:last-child td")).isEqualTo(9);
    assertThat(browser.count("img")).isZero();
    browser.screenshot("confusion");
  }

  /** The same report, with its one task repeated. */
  private void showsAThousandTasks(String report) throws IOException {
    Matcher data = Pattern.compile("application/json\">(.*)</script>").matcher(report);
    assertThat(data.find()).isTrue();
    JsonObject saved = JsonParser.parseString(data.group(1)).getAsJsonObject();
    JsonObject overview = saved.getAsJsonObject("job").getAsJsonObject("overview");
    JsonArray tasks = overview.getAsJsonObject("status").getAsJsonArray("tasks");
    JsonObject details = overview.getAsJsonObject("tasks");
    for (int i = 1; i < 1000; i++) {
      String name = "worker-" + i;
      tasks.add(tasks.get(0).deepCopy());
      tasks.get(i).getAsJsonObject().addProperty("name", name);
      tasks.get(i).getAsJsonObject().addProperty("state", "KILLED");
      details.add(name, details.get("worker-0").deepCopy());
      details.getAsJsonObject(name).addProperty("speed", i == 777 ? 0.3 : 1);
      overview
          .getAsJsonObject("past")
          .getAsJsonObject("timelines")
          .add(
              name,
              JsonParser.parseString(
                  "[{from: %s, doing: RUNNING}]"
                      .formatted(overview.getAsJsonObject("past").get("began"))));
    }
    browser.openReport(report.replace(data.group(1), new Gson().toJson(saved)));

    assertThat(browser.count("#map i")).isEqualTo(1000);
    assertThat(browser.count("#tasks tr")).isEqualTo(25);
    assertThat(browser.text("#tasks tr:nth-child(2)")).contains("worker-777", "straggler, 30%");
    browser.screenshot("thousand");
    browser.type("filter", "worker-99");
    assertThat(browser.count("#tasks tr")).isEqualTo(11);
  }

  private void assertShowsTheKill() {
    assertThat(browser.text("#events .FAILURE")).contains("worker-1", "SIGKILL");
    assertThat(browser.text("#recoveries")).contains("worker-1", "training stood still for");
    assertThat(browser.count("#tasks tr:nth-child(2) .DOWN + .RUNNING")).isEqualTo(1);
    assertThat(browser.count("#tasks .DOWN")).isEqualTo(1);
    for (String line : List.of("--blue", "--teal", "--bad")) {
      assertThat(browser.pixels("Loss", line)).as(line).isGreaterThan(20);
    }
    assertThat(browser.pixels("Rows a second", "--blue")).isGreaterThan(20);
  }

  private static String fetch(Job job, String route) throws IOException {
    return Resources.toString(URI.create(job.report().getTrackingUrl() + route).toURL(), UTF_8);
  }
}
