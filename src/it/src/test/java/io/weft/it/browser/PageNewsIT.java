package io.weft.it.browser;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Daemons;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Job;
import io.weft.it.rig.Platform;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;
import org.openqa.selenium.Keys;

/**
 * What the page, the report and the status say when a job ends, dies or stands still. The daemons
 * are Hadoop's own processes, with their web pages and with log aggregation.
 */
public class PageNewsIT {
  @ClassRule
  public static final Daemons DAEMONS =
      new Daemons(
          Platform.BUILT,
          2,
          Map.of(
              "yarn.log-aggregation-enable", "true",
              "yarn.nodemanager.vmem-check-enabled", "false"));

  /** Reports until the test's word. */
  private static final String REPORTING =
      """
      import os, time, weft
      told = lambda word: os.path.exists(os.path.join(os.environ["TEST_DIR"], word))
      print("hello from", os.environ["WEFT_TASK"])
      weft.set_total_steps(3000)
      weft.report(0, baseline=7.5)
      step = 0
      while not told("end"):
          step += 1
          weft.report(step, loss=float("nan") if told("nan") else 1 / step)
          weft.report(step, accuracy=0.75)
          time.sleep(0.1)
      weft.report(3000, loss=0.125)
      """;

  @Rule(order = 0)
  public final Workspace workspace = new Workspace(DAEMONS::cluster);

  @Rule(order = 1)
  public final Browser browser = new Browser();

  @Test
  public void aProgramIsFollowedToItsEndAndYarnThenLeadsToItsReport() throws IOException {
    Job job = watch(reporting());
    awaitText(
        "#figures",
        "Time left",
        "Progress",
        "of 3,000",
        "baseline\n7.5",
        "accuracy\n0.75",
        "loss\n");
    assertThat(job.report().getProgress()).isPositive();

    assertTheFocusStays();
    browser.open((String) browser.evaluate("byId('node-worker-1').href"));
    awaitText("body", "stdout");
    browser.click("a[href*='/stdout']");
    awaitText("body", "hello from worker-1");
    browser.open(job.report().getTrackingUrl());

    workspace.newFile("nan");
    awaitText("#warnings", "The program's last loss is NaN.");
    assertThat(browser.text("#figures")).contains("loss\nNaN", "Last report");
    assertThat(workspace.cluster().weft("status", job.id()).out())
        .contains("loss is NaN", "of 3,000", "accuracy 0.75");

    workspace.newFile("end");
    awaitText("#state", "SUCCEEDED");
    assertThat(browser.text("#figures")).contains("3,000 of 3,000", "loss\n0.125");
    assertThat(browser.text("#report")).contains(job.output() + "/report.html");
    browser.screenshot("ended");
    browser.click("#report-link");
    browser.openDownload("report.html");
    assertThat(browser.text("#state")).isEqualTo("SUCCEEDED");

    job.finish().expect(0);
    browser.open(job.report().getTrackingUrl().replace("/proxy/", "/cluster/app/"));
    awaitText("body", "Last reported at step 3,000: baseline 7.5, loss 0.125, accuracy 0.75.");
    browser.evaluate("[...document.links].find(link => link.text === 'History').click()");
    browser.openDownload("report.html");
    assertThat(browser.text("#figures")).contains("loss\n0.125");

    await("the aggregated logs")
        .untilAsserted(
            () ->
                assertThat(
                        workspace
                            .cluster()
                            .weft("logs", job.id(), "--task", "worker-1")
                            .expect(0)
                            .out())
                    .contains("LogType:weft.stderr", "hello from worker-1")
                    .doesNotContain("hello from worker-0"));
  }

  @Test
  public void aProgramsProgressCurvesAndLogOutliveTheMaster() throws IOException {
    Job job = watch(reporting());
    await("a curve").until(() -> points("reported.loss") > 30);
    browser.click("#log-worker-0");
    awaitText("#dialog-text", "hello from worker-0");
    browser.click("dialog button");
    Object first = browser.evaluate("job.overview.past.reported.loss[0].value");
    Status before = job.status();

    Processes.freeze(job.process(before.masterPid()));
    awaitText("#silence", "The master does not answer", "s ago");
    assertThat(browser.text("#state")).isEqualTo("UNKNOWN");
    assertThat(browser.text("#figures")).doesNotContain("Time left");
    assertThat(workspace.cluster().weft("logs", job.id()).expect(0).out())
        .contains("hello from worker-1");
    browser.screenshot("frozen");
    browser.click("#log-worker-0");
    assertThat(browser.text("#dialog-text")).isEqualTo("Asking the master…");
    job.kill(before.masterPid());
    awaitText("#dialog-text", "hello from worker-0");

    awaitText("#byline", "master 2");
    await("the next master's news")
        .until(
            () ->
                browser.text("#state").equals("RUNNING")
                    && (Long) browser.evaluate("job.overview.status.step") > before.step() + 50);
    assertThat(browser.evaluate("job.overview.past.reported.loss[0].value")).isEqualTo(first);
    assertThat(
            (Long)
                browser.evaluate(
                    "Math.max(...job.overview.past.reported.loss.map((point, at, all) => point.time"
                        + " - all[Math.max(0, at - 1)].time))"))
        .as("the longest gap in the curve")
        .isLessThan(3000);
    assertThat(browser.text("#figures")).contains("baseline\n7.5", "of 3,000");
    assertThat(browser.text("#output")).contains("hello from worker-0");

    Processes.freeze(job.process(before.task("worker-1").pid()));
    awaitText("#warnings", "worker-1 on localhost has shown no sign of life for");
  }

  @Test
  public void aFrozenServerIsShownAndTrainingsProgressOutlivesTheMaster() {
    Job job =
        watch(
            workspace.startHeldBack(
                workspace
                    .controlled()
                    .with("--workers 1 --batch-size 1200 --epochs 200 --rollback-timeout 5m")));
    Status before = job.await("a later epoch", status -> status.epoch() > 2);
    Processes.freeze(job.process(before.task("server-0").pid()));
    awaitText("#warnings", "server-0 on localhost has shown no sign of life for");
    awaitText("#tasks", "silent for");
    assertThat(browser.text("#figures")).contains("1 of 2").doesNotContain("Time left");
    await("a snapshot")
        .until(() -> (Long) browser.evaluate("job.overview.tasks['server-0'].silentSeconds") > 6);
    long points = points("curves.loss");

    // The server is still frozen, so the next master has only its predecessor's word.
    job.kill(before.masterPid());
    await("the next master")
        .untilAsserted(
            () -> {
              Status status = job.status();
              if (status.epoch() < before.epoch() || status.step() < before.step()) {
                throw new IllegalStateException("The progress fell back to " + status);
              }
              assertThat(status.attempt()).isEqualTo(2);
            });
    awaitText("#byline", "master 2");
    assertThat(browser.text("#figures")).doesNotContain("Progress\n0%", "Epoch\n1 of");
    assertThat(points("curves.loss")).isGreaterThanOrEqualTo(points);
  }

  @Test
  public void aJobThatYarnKillsLeavesItsReportStatusCountsAndLogs()
      throws IOException, YarnException {
    Job job = watch(workspace.startHeldBack(workspace.controlled().with("--workers 1")));
    long step = job.awaitCheckpoint().checkpointStep();
    await("reports with counts")
        .ignoreExceptions()
        .until(() -> Status.parse(job.text("_status.json")).checkpointStep() >= step);
    await("the page's link").until(() -> browser.evaluate("job.report") != null);
    assertThat(job.has("summary.json")).as("which scripts take for the end").isFalse();
    Instant killedAt = Instant.now();
    workspace.cluster().yarn().killApplication(ApplicationId.fromString(job.id()));

    awaitText("#state", "KILLED");
    assertThat(browser.text("#report")).contains("report.html");
    Status left = job.status();
    assertThat(left.state()).isEqualTo("KILLED");
    assertThat(left.checkpointStep()).isGreaterThanOrEqualTo(step);

    // This tidies up, and removes the staging folder that named the output.
    Summary summary = job.finish().summary();
    assertThat(summary.state()).isEqualTo("KILLED");
    assertThat(summary.rowsPerEpoch().get(0)).isPositive();
    assertThat(Instant.parse(summary.diagnostics().replaceFirst("(?s).* as of (.*)\\.", "$1")))
        .isAfter(killedAt.minusSeconds(10));
    assertThat(job.status()).isEqualTo(left);
    assertThat(job.text("_logs.json")).contains("worker-0", "server-0");
    browser.openReport(job.text("report.html"));
    assertThat(browser.text("#state")).isEqualTo("KILLED");
    assertThat(browser.pixels("Loss", "--blue")).isPositive();
    browser.screenshot("killed");
  }

  @Test
  public void aReportThatNobodyHasTidiedSaysThatItIsNotTheEnd() throws IOException {
    Job job = reporting();
    await("a report")
        .ignoreExceptions()
        .until(() -> job.text("_logs.json").contains("hello from worker-1"));
    browser.openReport(
        await("the report")
            .ignoreExceptions()
            .until(() -> job.text("report.html"), html -> !html.isEmpty()));
    assertThat(browser.text("#state")).isEqualTo("UNKNOWN");
    assertThat(browser.text("#silence")).contains("while the job ran", "weft status " + job.id());

    workspace.cluster().weft("kill", job.id()).expect(0);
    browser.openReport(job.text("report.html"));
    assertThat(browser.text("#state")).isEqualTo("KILLED");
    assertThat(browser.text("#cause")).contains("Ended by weft kill.");
    browser.click("#log-worker-1");
    assertThat(browser.text("#dialog-text")).contains("hello from worker-1");
    assertThat(Status.parse(job.text("_status.json")).tasks())
        .extracting(Status.Task::state)
        .containsExactly("KILLED", "KILLED");
  }

  @Test
  public void theRankThatTookTheOthersWithItIsMarked() throws IOException {
    String script =
        """
        import os, time, torch, torch.distributed as dist
        dist.init_process_group("gloo")
        while dist.get_rank() != 1 or not os.path.exists(os.environ["TEST_DIR"] + "/fail"):
            dist.all_reduce(torch.ones(1))
            time.sleep(0.05)
        raise KeyError("no column named age")
        """;
    Job job =
        watch(
            workspace.start(
                python("pytorch", script)
                    .with("--framework pytorch --workers 3 --max-restarts 0")));
    awaitText("#tasks", "rank 2");
    workspace.newFile("fail");
    awaitText("#state", "FAILED");
    assertMarksRankOne();

    job.finish().expect(1);
    browser.openReport(job.text("report.html"));
    assertMarksRankOne();
    browser.screenshot("rank");
    assertThat(job.status().tasks())
        .extracting(Status.Task::state)
        .containsExactly("KILLED", "FAILED", "KILLED");
  }

  private void assertMarksRankOne() {
    assertThat(browser.text("#tasks tr:has(.pill, .DOWN)"))
        .contains("worker-1", "rank 1", "failed")
        .doesNotContain("worker-0", "worker-2");
    assertThat(browser.text("#cause-headline"))
        .startsWith("worker-1 on ")
        .contains("exited with code 1 in rank 1");
    assertThat(browser.text("pre#traceback"))
        .contains("Traceback", "KeyError: 'no column named age'");
    assertThat(browser.text("#byline")).doesNotContain("Traceback");
  }

  /** A task's row is drawn anew at each refresh, since its timeline grows. */
  private void assertTheFocusStays() {
    await("the button")
        .until(
            () -> {
              browser.press(Keys.TAB);
              return browser.focused().equals("log-worker-1");
            });
    awaitNewRows();
    assertThat(browser.focused()).isEqualTo("log-worker-1");
    browser.press(Keys.ENTER);
    awaitText("#dialog-text", "hello from worker-1");
    awaitNewRows();
    browser.press(Keys.ESCAPE);
    await("the focus after the dialog").until(() -> browser.focused().equals("log-worker-1"));
  }

  private void awaitNewRows() {
    browser.evaluate("byId('log-worker-1').isOld = true");
    await("a refresh").until(() -> browser.evaluate("byId('log-worker-1').isOld") == null);
  }

  private Job reporting() {
    return workspace.start(
        python("xgboost", REPORTING).with("--checkpoint-every 2s --rollback-timeout 5m"));
  }

  private Submission python(String environment, String script) {
    return Submission.program(
            workspace.path("out"), Build.installed(environment + "/bin/python"), "-c", script)
        .with("--worker-memory 1g")
        .with("--env", "TEST_DIR=" + workspace.getRoot());
  }

  private Job watch(Job job) {
    job.await("a running job", Status::isRunning);
    browser.expectLostRequests();
    browser.open(job.report().getTrackingUrl());
    awaitText("#state", "RUNNING");
    return job;
  }

  private long points(String curve) {
    return (Long) browser.evaluate("job.overview.past.%s?.length ?? 0".formatted(curve));
  }

  private void awaitText(String selector, String... parts) {
    await(selector).untilAsserted(() -> assertThat(browser.text(selector)).contains(parts));
  }
}
