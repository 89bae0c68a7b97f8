package io.weft.it.frameworks;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import io.weft.it.fixture.NightlyFolders;
import io.weft.it.fixture.SharedCluster;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The example DAG under real Airflow, with the operator installed by pip. */
public class AirflowIT {
  private static final Path BIN = Build.installed("airflow").resolve("bin");

  @ClassRule public static final TemporaryFolder HOME = new TemporaryFolder();
  @Rule public final Workspace workspace = new Workspace();

  @BeforeClass
  public static void install() throws IOException {
    // A copy, because pip builds in the folder that it is given.
    File source = new File(HOME.getRoot(), "source");
    FileUtils.copyDirectory(Build.HOME.resolve("integrations/airflow").toFile(), source);
    try (Child pip =
            run(
                BIN.resolve("pip"),
                "install",
                "--no-index",
                "--no-deps",
                "--no-build-isolation",
                "--target",
                "packages",
                source);
        Child database = run(BIN.resolve("airflow"), "db", "migrate")) {
      pip.result().expect(0);
      database.result().expect(0);
    }
  }

  @Test
  public void eachNightGoesOnFromTheBetterModel() throws IOException {
    // The second night's labels are the wrong way round, so its model is the worse.
    for (int night = 1; night <= 3; night++) {
      String day = "2026-03-0" + night;
      NightlyFolders.write(workspace, day, night == 2);
      try (Child airflow = testDag(day, "2026-03-01", 5)) {
        assertThat(airflow.result().expect(0).out())
            .contains(
                "Scored with " + (night == 3 ? "" : NightlyFolders.model(workspace, "2026-03-01")));
        assertThat(
                workspace
                    .cluster()
                    .hdfs()
                    .exists(
                        workspace.path(
                            "nightly/scores/" + day + "/predictions/part-00000.parquet")))
            .isTrue();
      }
    }

    assertThat(NightlyFolders.inspect(workspace, "2026-03-03").get("parentSha256"))
        .isEqualTo(NightlyFolders.inspect(workspace, "2026-03-01").get("modelSha256"));
  }

  @Test
  public void aRetryAfterAKilledClientAttachesAndHandsOnTheSummary() throws Exception {
    int before = applications().size();
    NightlyFolders.write(workspace, "2026-02-01", false);
    try (Child airflow = testDag("2026-02-01", "2026-02-01", 60)) {
      Job job = awaitJob(airflow, before);
      // Frozen, so that the job cannot end before the retry has found it.
      ProcessHandle master = job.process(job.await("training", Status::isWhole).masterPid());
      Processes.freeze(master);
      client(airflow).destroyForcibly();
      await("the retry")
          .failFast(airflow::requireAlive)
          .until(() -> airflow.out().contains("Attached to " + job.id()));
      Processes.signal("CONT", master);

      assertThat(airflow.result().expect(0).out())
          .contains(
              "The client died",
              "Tracking URL: http://localhost:",
              "Scored with " + NightlyFolders.model(workspace, "2026-02-01"));
      assertThat(applications())
          .as("one to train, one to evaluate and one to score")
          .hasSize(before + 3);
    }
  }

  @Test
  public void aFailedJobFailsTheTask() throws IOException {
    workspace.write("nightly/train/2026-02-02/part-2", "1 1:1\n".repeat(50_000) + "1 2:abc\n");
    try (Child airflow = testDag("2026-02-02", "2026-02-02", 1)) {
      assertThat(airflow.result().expect(1).out())
          .contains("The job failed (exit code 1)", "part-2")
          .doesNotContain("Scored with");
    }
  }

  @Test
  public void onKillKillsTheJob() throws Exception {
    String script =
        """
        import signal, sys, unittest.mock, weft_airflow
        operator = weft_airflow.WeftOperator(
            task_id="t", weft=[sys.argv[1]], command=["sleep", 600],
            options={"output": sys.argv[2], "workers": 1, "env": {"A": "-b c"}, "overwrite": True})
        signal.signal(signal.SIGTERM, lambda *_: operator.on_kill())
        operator.execute({"ti": unittest.mock.Mock()})
        """;
    int before = applications().size();
    try (Child task =
        run(BIN.resolve("python"), "-c", script, Build.SCRIPT, workspace.path("out"))) {
      Job job = awaitJob(task, before);
      task.handle().destroy();

      assertThat(task.result().expect(1).err()).contains("The job was stopped or killed");
      assertThat(job.status().state()).isEqualTo("KILLED");
    }
  }

  private Job awaitJob(Child submitter, int before) {
    List<ApplicationReport> all =
        await("a job")
            .failFast(submitter::requireAlive)
            .until(this::applications, found -> found.size() > before);
    return workspace.adopt(
        new Job(
            workspace.cluster(),
            all.stream()
                .map(ApplicationReport::getApplicationId)
                .max(Comparator.naturalOrder())
                .orElseThrow()
                .toString(),
            ""));
  }

  private List<ApplicationReport> applications() throws IOException, YarnException {
    return workspace.cluster().yarn().getApplications();
  }

  private static ProcessHandle client(Child airflow) {
    return airflow
        .handle()
        .descendants()
        .filter(process -> process.info().command().orElse("").endsWith("/java"))
        .findAny()
        .orElseThrow();
  }

  private Child testDag(String day, String firstDay, int epochs) {
    String parameters =
        new Gson()
            .toJson(
                Map.of(
                    "folder",
                    workspace.path("nightly").toString(),
                    "first_day",
                    firstDay,
                    "epochs",
                    epochs));
    return run(BIN.resolve("airflow"), "dags", "test", "nightly_clicks", day, "--conf", parameters);
  }

  private static Child run(Object... words) {
    return new Child(
        HOME.getRoot().toPath(),
        Map.of(
            "AIRFLOW_HOME", HOME.getRoot().toString(),
            "AIRFLOW__CORE__DAGS_FOLDER", Build.HOME.resolve("examples/airflow").toString(),
            "AIRFLOW__CORE__LOAD_EXAMPLES", "False",
            "AIRFLOW_VAR_WEFT", Build.SCRIPT.toString(),
            "PYTHONPATH", new File(HOME.getRoot(), "packages").toString(),
            "PYTHONUNBUFFERED", "1",
            "PYTHONDONTWRITEBYTECODE", "1",
            "HADOOP_CONF_DIR", SharedCluster.get().confFolder().toString()),
        List.of(words));
  }
}
