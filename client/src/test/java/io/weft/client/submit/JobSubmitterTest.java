package io.weft.client.submit;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.CheckpointWriter;
import io.weft.checkpoint.FencedFolder;
import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.Retention;
import io.weft.client.ClientFixture;
import io.weft.client.cli.ExitCode;
import io.weft.client.job.AddOn;
import io.weft.client.job.CheckedJob;
import io.weft.client.staging.FileCache;
import io.weft.client.yarn.FakeYarn;
import io.weft.client.yarn.YarnConnection;
import io.weft.client.yarn.YarnFailureSummary;
import io.weft.core.Json;
import io.weft.core.job.CacheUse;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.JobSpec;
import io.weft.core.job.ShippedFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.junit.Rule;
import org.junit.Test;

public class JobSubmitterTest {
  @Rule public final ClientFixture client = new ClientFixture();
  private final FakeYarn yarn = new FakeYarn();

  @Test
  public void stagesWhatContainersNeed() throws IOException {
    client.write("libs/liba.so", "a");
    submit(
        "--detach",
        "--queue",
        "training",
        "--files",
        client.write("a.txt", "a") + "#b.txt",
        "--jars",
        client.path("weft.jar"),
        "--native-libs",
        client.path("libs") + "," + client.write("cuda.tgz", "c"),
        "-Da.b=c");

    assertThat(client.out().strip()).isEqualTo("application_1_0001");
    String staging = "staging/application_1_0001/";
    JobSpec spec = Json.read(client.read(staging + "job.json"), JobSpec.class);
    assertThat(spec.taskFiles())
        .extracting(ShippedFile::name)
        .containsExactly(
            "__weft__/input.plan",
            "b.txt",
            "__weft__/jars/weft.jar",
            "__weft__/native/liba.so",
            "__weft__/native-3");
    assertThat(spec.taskFiles().get(4).uri()).endsWith(".tgz");
    assertThat(spec.classPath()).containsExactly("__weft__/jars/weft.jar");
    assertThat(spec.libraryPath()).contains("__weft__/native", "__weft__/native-3/lib64");
    assertThat(spec.values())
        .containsEntry("weft.lanes", "16")
        .containsEntry("weft.checkpoint-dir", "file:" + client.path("out.checkpoints"));
    assertThat(spec.hadoopSettings().keySet())
        .contains("a.b")
        .noneMatch(key -> key.startsWith("weft."));
    assertThat(Files.getPosixFilePermissions(client.file(staging).toPath())).hasSize(3);
    assertThat(Files.getPosixFilePermissions(client.file(staging + "secret").toPath())).hasSize(2);
    assertThat(yarn.submitted.get(0).getMaxAppAttempts()).isEqualTo(4);
  }

  @Test
  public void whatTheClusterLacksIsRefusedBeforeAnythingIsWritten() throws IOException {
    refused("Choose from: training", "--queue", "trainig");
    refused("Choose from: ssd", "--node-label", "gpu");
    refused("yarn.resource-types", "--worker-gpus", "1");
    refused("never start", "--workers", "40");
    assertThat(client.getRoot().list()).containsExactlyInAnyOrder("data", "weft.jar");
    assertThat(submit("--detach", "--worker-gpus", "0")).isEqualTo(ExitCode.SUCCEEDED);
  }

  @Test
  public void gpusThatTheModelWouldNotUseAreWarnedOf() throws IOException {
    client.write("lib/" + AddOn.BLAS, "");
    client.write("lib/" + AddOn.XGBOOST, "");
    assertThat(addOnsAndWarnings("mlp", 1)).containsExactly(AddOn.BLAS);
    assertThat(addOnsAndWarnings("deepfm", 3).get(0)).contains("2 of 3 will stand idle");
    assertThat(addOnsAndWarnings("fm", 1)).singleElement().asString().contains("on the CPU");
    assertThat(addOnsAndWarnings("xgboost", 1).get(0)).contains("on the CPU", AddOn.XGBOOST_CUDA);

    client.write("lib/" + AddOn.XGBOOST_CUDA, "");
    assertThat(addOnsAndWarnings("xgboost", 1)).containsExactly(AddOn.XGBOOST_CUDA, AddOn.XGBOOST);
    assertThat(addOnsAndWarnings("xgboost", 0)).containsExactly(AddOn.XGBOOST);
  }

  @Test
  public void theMasterGetsTheUsersJavaAndNoOtherFileOfTheirs() throws IOException {
    submit(
        "--detach",
        "--java-home",
        "jdk/17",
        "--archives",
        client.write("a.tgz", "a") + "#jdk," + client.write("b.tgz", "b") + "#env");

    ContainerLaunchContext master = yarn.submitted.get(0).getAMContainerSpec();
    assertThat(master.getLocalResources()).containsKey("jdk").doesNotContainKey("env");
    assertThat(master.getEnvironment()).containsEntry("JAVA_HOME", "{{PWD}}/jdk/17");
  }

  @Test
  public void theJarAloneRunsEachModelOrNamesTheOneFileThatItLacks() throws IOException {
    for (String model : List.of("logistic", "linear", "softmax", "fm")) {
      assertThat(addOnsAndWarnings(model, 0)).isEmpty();
    }
    for (String model : List.of("mlp", "deepfm", "kmeans", "pca")) {
      refused("This needs weft-blas.jar", "--model", model);
    }
    refused("This needs weft-xgboost.jar", "--model", "xgboost");
  }

  @Test
  public void aMasterThatCannotStartIsExplainedWithoutYarnsWords() throws IOException {
    String said =
        "Application failed 2 times due to AM Container\n"
            + "Last 4096 bytes of stderr :\n"
            + "%s\n\n"
            + "For more";
    assertThat(
            YarnFailureSummary.whyTheMasterFailed(
                said.formatted("Weft refuses this container. It has Java 8.")))
        .isEqualTo("The job's master cannot start. It has Java 8.");
    assertThat(
            YarnFailureSummary.whyTheMasterFailed(
                said.formatted(
                    "/bin/bash: line 1: /opt/my jdk/bin/java: No such file or directory")))
        .contains("cannot run /opt/my jdk/bin/java", "--java-home")
        .doesNotContain("4096");
    assertThat(
            YarnFailureSummary.whyTheMasterFailed(
                said.formatted(
                    "\tat a.B.c\n".repeat(100)
                        + Diagnostics.crashLine(new IOException("No space")))))
        .startsWith("The job's master failed: No space\n")
        .hasLineCount(2);
    assertThat(
            YarnFailureSummary.whyTheMasterFailed(
                "Application failed 1 times, exited with  exitCode: 137"))
        .startsWith("The job's last master was killed by signal 9.\n");
    assertThat(
            YarnFailureSummary.whyTheMasterFailed(
                "exited with  exitCode: -100\n"
                    + "Failing this attempt.Diagnostics: [now]Container released on a *lost* node"))
        .startsWith(
            "The job's last master was ended by YARN: Container released on a *lost* node\n");
  }

  @Test
  public void theCacheKeepsTheFilesOfAJobThatIsStillRunning() throws IOException {
    String large = "x".repeat((int) FileCache.SMALLEST_BYTES);
    client.conf.set("weft.cache-dir", client.path("cache"));
    submit(
        "--detach", "--files", client.write("idle", large + 1), "--output", client.path("other"));
    submit("--detach", "--files", client.write("busy", large + 2));
    for (File file : client.file("cache").listFiles()) {
      assertThat(file.setLastModified(Instant.now().minus(Duration.ofDays(31)).toEpochMilli()))
          .isTrue();
    }

    JobSpec running = Json.read(client.read("staging/application_1_0002/job.json"), JobSpec.class);
    CacheUse.renew(client.conf, running);
    FileCache.of(client.config()).evict(Instant.now());

    assertThat(client.file("cache").listFiles(file -> file.length() > FileCache.SMALLEST_BYTES))
        .singleElement()
        .satisfies(file -> assertThat(file).hasContent(large + 2));
  }

  @Test
  public void aRefusalByYarnIsUndone() {
    yarn.onSubmit =
        id -> {
          throw new YarnException("no access to the queue");
        };
    refused("no access to the queue");
    assertThat(client.file("staging")).isEmptyDirectory();
    assertThat(client.file("out")).doesNotExist();
  }

  @Test
  public void aRunningJobIsAttachedToOrNamed() throws IOException {
    submit("--detach");
    submit("--detach", "--workers", "3");
    assertThat(client.out()).contains("application_1_0001");
    refused("in use by application_1_0001", "--seed", "2", "--overwrite");
    refused(
        "in use by application_1_0001",
        "--output",
        client.path("other"),
        "--checkpoint-dir",
        client.path("out.checkpoints"));
    assertThat(yarn.submitted).hasSize(1);
  }

  @Test
  public void theLaterOfTwoClaimsStands() throws IOException {
    ApplicationId twin = ApplicationId.newInstance(1, 99);
    CheckedJob job = client.checked();
    yarn.onSubmit =
        id -> {
          yarn.accept(twin);
          job.folders()
              .claim(
                  new FolderOwner(twin.toString(), job.folderFingerprint(), null, Retention.NONE));
        };
    submit("--detach");
    assertThat(client.out()).contains(twin.toString());
    assertThat(YarnConnection.hasEnded(yarn.reports.get(yarn.lastId()))).isTrue();
  }

  @Test
  public void aResultWithoutItsSuccessFileIsNoSuccess() throws IOException {
    yarn.onSubmit =
        id -> {
          client.succeed(yarn, id);
          Files.delete(client.file("out/_SUCCESS").toPath());
          yarn.killApplication(id, "By an operator");
        };
    assertThat(submit()).isEqualTo(ExitCode.STOPPED);
    assertThat(client.out()).contains("KILLED");
  }

  @Test
  public void aKilledJobResumesWithItsLanesAndItsStagingFolderIsRemoved() throws IOException {
    submit("--detach", "--workers", "20");
    yarn.killApplication(yarn.lastId(), "");
    client.write("staging/application_7_0001/secret", "being submitted");
    client.write("staging/application_1_0098/__spark_conf__.zip", "another tool's");
    yarn.accept(ApplicationId.newInstance(1, 98));
    yarn.killApplication(ApplicationId.newInstance(1, 98), "");
    submit("--detach");
    assertThat(client.file("staging").list())
        .containsExactlyInAnyOrder(
            "application_1_0002", "application_7_0001", "application_1_0098");
    assertThat(client.read("staging/application_1_0002/job.json"))
        .contains("\"weft.lanes\": \"20\"");
  }

  @Test
  public void aForeignCheckpointIsRefused() throws IOException {
    submit("--detach");
    yarn.reports.clear();
    try (FencedFolder folder =
        FencedFolder.takeOver(
            client.conf, new Path(client.path("out.checkpoints")), "appattempt_1_0001_1")) {
      CheckpointWriter writer =
          new CheckpointWriter(
              folder, new CheckpointStore(client.conf), Map.of("--seed", "5"), Retention.NONE);
      writer.commit(writer.begin("1"), 1, "{}", List.of(), null);
    }
    refused("--seed was 5, is 1");
    submit("--detach", "--overwrite");
    assertThat(client.mark().retention().superseded()).isEqualTo(1);

    // That job died before its master had removed the checkpoint, which is still not resumed from.
    yarn.reports.clear();
    submit("--detach");
    assertThat(client.mark().retention().superseded()).isEqualTo(1);
  }

  private ExitCode submit(String... options) throws IOException {
    return client.submit(yarn, options);
  }

  private void refused(String message, String... options) {
    client.assertRefused(yarn, message, options);
  }

  private List<String> addOnsAndWarnings(String model, int gpus) throws IOException {
    List<String> said = new ArrayList<>();
    client
        .checked(said::add, "--model", model, "--worker-gpus", "" + gpus)
        .findAddOns(client.file("weft.jar"))
        .forEach(jar -> said.add(jar.getName()));
    return said;
  }
}
