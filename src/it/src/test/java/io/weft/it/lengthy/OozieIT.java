package io.weft.it.lengthy;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.fixture.NightlyFolders;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Job;
import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.SchemaFactory;
import javax.xml.validation.Validator;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.junit.AfterClass;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The example workflow, in Oozie 5.2.1's own launcher. There is no Oozie server. */
public class OozieIT {
  @ClassRule public static final TemporaryFolder FOLDER = new TemporaryFolder();

  /**
   * Not the shared one, which gives up a silent master sooner than the launcher's heartbeat of 60
   * s.
   */
  private static MiniCluster mini;

  @Rule public final Workspace workspace = new Workspace(() -> mini.cluster());

  @BeforeClass
  public static void startCluster() throws IOException {
    mini = MiniCluster.start(FOLDER.getRoot().toPath(), List.of());
  }

  @AfterClass
  public static void stopCluster() throws IOException {
    mini.close();
  }

  @Test
  public void theWorkflowIsValidByOoziesSchema() throws Exception {
    Validator validator =
        SchemaFactory.newDefaultInstance()
            .newSchema(OozieIT.class.getResource("/oozie-workflow-1.0.xsd"))
            .newValidator();
    String workflow = Files.readString(OozieLauncher.WORKFLOW.toPath());

    validator.validate(new StreamSource(new StringReader(workflow)));
    assertThatThrownBy(
            () ->
                validator.validate(
                    new StreamSource(new StringReader(workflow.replace("main-class", "main")))))
        .hasMessageContaining("main");
  }

  /** The key that Oozie's server reads for a java action. The launcher's own is DistCp's alone. */
  @Test
  public void theActionAsksForTheDefaultFileSystemsTokens() throws IOException {
    assertThat(Files.readString(OozieLauncher.WORKFLOW.toPath()))
        .containsSubsequence(
            "<configuration>",
            "<name>mapreduce.job.hdfs-servers</name><value>${nameNode}</value>",
            "</configuration>");
  }

  @Test
  public void aKilledActionTakesItsJobAlongAndItsRerunCapturesTheResult() throws Exception {
    NightlyFolders.write(workspace, "today", false);
    OozieLauncher endless = start("train-first", "today", 100_000);
    ApplicationId child =
        await("a tagged job").until(endless::children, found -> !found.isEmpty()).iterator().next();
    Job job =
        workspace.adopt(
            new Job(
                workspace.cluster(),
                child.toString(),
                workspace.path("nightly/models/today").toString()));
    assertThat(job.report().getName()).isEqualTo("clicks today");

    assertThat(job.await("its tasks", status -> true).tasks())
        .as("from the global configuration")
        .hasSize(4 + 1);
    workspace.cluster().yarn().killApplication(endless.id());
    workspace.cluster().yarn().killApplication(child);

    Map<String, String> data = start("train-first", "today", Workspace.EPOCHS).finish();
    Properties output = new Properties();
    output.load(new StringReader(data.get("output.properties")));
    assertThat(data)
        .containsEntry("final.status", "SUCCEEDED")
        .containsEntry("externalChildIDs", output.getProperty("application"));
    Summary summary =
        workspace.cluster().weft("wait", output.getProperty("application")).expect(0).summary();
    assertThat(summary.rowsPerEpoch())
        .isEqualTo(Collections.nCopies(Workspace.EPOCHS, (long) Workspace.ROWS));
    assertThat(output).containsEntry("modelSha256", summary.modelSha256());
    assertThat(output).containsEntry("state", "SUCCEEDED").containsEntry("output", job.output());
  }

  @Test
  public void theSecondNightScoresWithTheFirstsModelIfItsOwnIsWorse() throws Exception {
    NightlyFolders.write(workspace, "yesterday", false);
    NightlyFolders.write(workspace, "today", true);
    outputOf("train-first", "yesterday");
    Properties first = outputOf("evaluate-first", "yesterday");
    outputOf("train", "today");
    Properties second = outputOf("evaluate", "today");
    outputOf("score", "today");

    assertThat(second)
        .containsEntry("better", NightlyFolders.model(workspace, "yesterday").toString())
        .containsEntry("against.auc", first.get("auc"));
    assertThat(Double.valueOf(second.getProperty("auc"))).isLessThan(0.5);
    assertThat(NightlyFolders.inspect(workspace, "today").get("jobs").getAsInt()).isEqualTo(2);
    assertThat(
            workspace
                .cluster()
                .hdfs()
                .exists(workspace.path("nightly/scores/today/predictions/part-00000.parquet")))
        .isTrue();
  }

  @Test
  public void aFailedJobFailsTheActionWithItsCause() throws Exception {
    workspace.write("nightly/train/today/part-2", "1 1:1\n".repeat(50_000) + "1 2:abc\n");
    Map<String, String> data = start("train-first", "today", 1).finish();

    assertThat(data)
        .containsEntry("final.status", "FAILED")
        .containsKey("externalChildIDs")
        .doesNotContainKey("output.properties");
    assertThat(data.get("error.properties"))
        .containsPattern("error.reason=Weft ended with exit code 1.*part-2.*abc");
  }

  private Properties outputOf(String action, String day) throws Exception {
    Map<String, String> data = start(action, day, 5).finish();
    assertThat(data).containsEntry("final.status", "SUCCEEDED");
    Properties output = new Properties();
    output.load(new StringReader(data.get("output.properties")));
    return output;
  }

  private OozieLauncher start(String action, String day, int epochs) throws Exception {
    return OozieLauncher.start(
        workspace,
        action,
        Map.of(
            "folder",
            workspace.path("nightly").toString(),
            "nameNode",
            workspace.cluster().hdfs().getUri().toString(),
            "day",
            day,
            "yesterday",
            "yesterday",
            "epochs",
            "" + epochs,
            "javaHome",
            System.getProperty("java.home")));
  }
}
