package io.weft.client.submit;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.checkpoint.OutputRecord;
import io.weft.client.ClientFixture;
import io.weft.client.cli.ExitCode;
import io.weft.client.staging.FileCache;
import io.weft.client.yarn.FakeYarn;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** Submitting into folders that hold a finished result, or the user's own files. */
public class ResubmissionTest {
  private static final String FIRST = "application_1_0001";

  @Rule public final ClientFixture client = new ClientFixture();

  private final FakeYarn yarn = new FakeYarn();

  @Before
  public void letJobsSucceed() {
    yarn.onSubmit = id -> client.succeed(yarn, id);
  }

  @Test
  public void aSuccessIsReportedAgainUntilMoreEpochsAreWanted() throws IOException {
    assertThat(submit()).isEqualTo(ExitCode.SUCCEEDED);
    String summary = client.out();
    assertThat(client.err()).containsOnlyOnce("Epoch 1 done").doesNotContain("The end");

    assertThat(submit()).isEqualTo(ExitCode.SUCCEEDED);
    assertThat(client.out()).isEqualTo(summary);
    refused("--epochs was 10, is 9", "--epochs", "9");
    refused("--seed was 1, is 2", "--seed", "2");
    assertThat(yarn.submitted).hasSize(1);

    yarn.onSubmit = id -> yarn.end(id, FinalApplicationStatus.FAILED, "No Java");
    assertThat(submit("--epochs", "11")).isEqualTo(ExitCode.FAILED);
    assertThat(client.err()).contains("No Java").doesNotContain("Epoch 1 done");
    assertThat(client.read("out/_unfinished/summary.json"))
        .isEqualTo(client.out())
        .contains("application_1_0002", "No Java");
    assertThat(client.mark().retention().ofResult()).isEqualTo(1);
    assertThat(client.file("staging")).isEmptyDirectory();
    assertResultIsOf(FIRST);

    assertThat(submit()).isEqualTo(ExitCode.SUCCEEDED);
    assertThat(client.out()).isEqualTo(summary);
    assertThat(submit("--epochs", "11"))
        .as("never passes for a success")
        .isEqualTo(ExitCode.FAILED);
    assertThat(client.mark().retention().ofResult()).isEqualTo(1);
  }

  @Test
  public void overwriteLeavesTheResultUntilThereIsANewOne() throws IOException {
    submit();
    yarn.onSubmit =
        id -> {
          throw new YarnException("no access to the queue");
        };
    refused("no access to the queue", "--overwrite");
    assertResultIsOf(FIRST);
    assertThat(client.file("out.checkpoints/checkpoint-0000000001")).exists();
    assertThat(client.mark().application()).isEqualTo(FIRST);

    yarn.onSubmit = id -> yarn.killApplication(id, "By an operator");
    assertThat(submit("--overwrite")).isEqualTo(ExitCode.STOPPED);
    assertResultIsOf(FIRST);

    letJobsSucceed();
    assertThat(submit()).as("resumes the run that was asked for").isEqualTo(ExitCode.SUCCEEDED);
    assertThat(client.err()).contains("The result of " + FIRST + " stays until");
    assertResultIsOf(yarn.lastId().toString());
    assertThat(yarn.submitted).hasSize(4);
    assertThat(client.file("out/_unfinished")).doesNotExist();
    assertThat(client.file("out.checkpoints/checkpoint-0000000001")).doesNotExist();
  }

  @Test
  public void aUsersFileWhereAResultGoesIsRefusedByName() throws IOException {
    client.write("out/notes.txt", "mine");
    client.write("out/predictions/part-00000.csv", "mine");
    refused("is not empty");
    for (String name :
        List.of("out/model/net.py", "out/_SUCCESS", "out/summary.json", "out/report.html")) {
      client.write(name, "{}");
      refused(client.path(name) + " lies where", "--overwrite");
      Files.delete(client.file(name).toPath());
    }

    submit("--overwrite");
    client.write("out/model/net.py", "mine");
    refused("model/net.py", "--overwrite");
    refused("model/net.py", "--epochs", "11");
    for (String name : List.of("notes.txt", "predictions/part-00000.csv", "model/net.py")) {
      assertThat(client.file("out/" + name)).hasContent("mine");
    }
  }

  @Test
  public void whatTheJobReadsMayNotLieInWhatItReplaces() throws IOException {
    submit();
    String rows = client.write("out/model/rows", "1 1:1\n0 2:1\n");
    Files.createSymbolicLink(client.file("link").toPath(), client.file("out").toPath());
    client.conf.set(
        "fs.viewfs.mounttable.replaced.link./in", client.file("out").toURI().toString());

    for (String input :
        List.of(
            rows,
            client.path("out/mod*/r*"),
            client.path("link/model/rows"),
            "viewfs://replaced/in/model/rows")) {
      refused(
          "--input reads from file:" + client.path("out/model"), "--overwrite", "--input", input);
    }
    refused("--validation reads from", "--overwrite", "--validation", rows);
    refused("--files reads from", "--overwrite", "--files", client.path("out/model/weights"));
  }

  @Test
  public void aChangedJarOrVariableNeverGivesTheOldResult() throws IOException {
    String large = "x".repeat((int) FileCache.SMALLEST_BYTES);
    client.conf.set("weft.cache-dir", client.path("cache"));
    String jar = client.write("trainer.jar", large + 1);
    long time = client.file("trainer.jar").lastModified();
    submit("--jars", jar);

    refused("shipped files and --env", "--jars", jar, "--env", "A=1");
    refused("shipped files and --env");
    client.write("trainer.jar", large + 2);
    assertThat(client.file("trainer.jar").setLastModified(time)).isTrue();
    refused("shipped files and --env", "--jars", jar);
    FileUtils.deleteDirectory(client.file("out"));
    refused("shipped files and --env", "--jars", jar);
  }

  @Test
  public void aCorrectedJarResumesAnUnfinishedJobButDoesNotAttachToIt() throws IOException {
    submit("--jars", client.write("trainer.jar", "first"));
    yarn.onSubmit = id -> {};
    submit("--jars", client.path("trainer.jar"), "--epochs", "11", "--detach");
    String[] corrected = {
      "--jars", client.write("trainer.jar", "corrected"), "--env", "A=1", "--epochs", "11"
    };
    refused("still running and differs", corrected);

    yarn.killApplication(yarn.lastId(), "");
    letJobsSucceed();
    assertThat(submit(corrected)).isEqualTo(ExitCode.SUCCEEDED);
    assertThat(client.file("out.checkpoints/checkpoint-0000000001")).exists();
  }

  @Test
  public void aResultThatLostItsModelIsMadeAgain() throws IOException {
    submit();
    FileUtils.deleteDirectory(client.file("out/model"));

    submit();
    assertResultIsOf("application_1_0002");
  }

  @Test
  public void aResultThatWasCommittedIsInstalledByTheNextCommand() throws IOException {
    submit();
    File incoming = client.file("out/_incoming-appattempt_1_0001_000001");
    FileUtils.moveFileToDirectory(client.file("out/_SUCCESS"), incoming, true);

    assertThat(submit()).isEqualTo(ExitCode.SUCCEEDED);
    assertResultIsOf(FIRST);
    assertThat(incoming).doesNotExist();
  }

  @Test
  public void theFirstReleasesResultIsKnownWithoutARecord() throws IOException {
    FileUtils.copyDirectory(new File("../src/fixtures/0.1.0/linear"), client.file("out"));
    String summary = client.read("out/summary.json");
    yarn.onSubmit = id -> yarn.killApplication(id, "");
    submit("--overwrite");
    assertThat(client.read("out/summary.json")).isEqualTo(summary);

    letJobsSucceed();
    submit("--overwrite");
    assertThat(client.file("out/model").list()).containsExactly("weights");
    assertThat(client.file("out/options")).as("not Weft's").exists();
  }

  @Test
  public void scoresBesideTheFirstReleasesModelAreNotTakenForWefts() throws IOException {
    FileUtils.copyDirectory(new File("../src/fixtures/0.1.0/linear"), client.file("out"));
    client.write("out/predictions/part-00000.csv", "mine");
    Path output = new Path(client.path("out"));
    assertThat(OutputRecord.read(client.conf, output).hasWholeResult(client.conf, output, "model"))
        .isTrue();
    FileUtils.deleteDirectory(client.file("out/model"));
    assertThat(OutputRecord.read(client.conf, output).hasWholeResult(client.conf, output, "model"))
        .isFalse();

    submit("--overwrite");
    assertThat(client.file("out/predictions/part-00000.csv")).hasContent("mine");
  }

  @Test
  public void aRefusedJobLeavesAFolderThatTheUserMade() throws IOException {
    Files.createDirectory(client.file("out").toPath());
    yarn.onSubmit =
        id -> {
          throw new YarnException("no");
        };

    refused("YARN refused");
    assertThat(client.file("out")).isEmptyDirectory();
  }

  @Test
  public void newFoldersAreOpenButForTheCheckpoints() throws IOException {
    yarn.onSubmit = id -> {};
    submit("--detach", "--output", client.path("scores/today"));

    for (String name : List.of("scores", "scores/today")) {
      assertThat(Files.getPosixFilePermissions(client.file(name).toPath())).hasSize(7);
    }
    assertThat(Files.getPosixFilePermissions(client.file("scores/today.checkpoints").toPath()))
        .hasSize(3);
  }

  private void assertResultIsOf(String application) throws IOException {
    for (String name : List.of("model/weights", "summary.json", "_SUCCESS")) {
      assertThat(client.read("out/" + name)).contains(application);
    }
  }

  private ExitCode submit(String... options) throws IOException {
    return client.submit(yarn, options);
  }

  private void refused(String message, String... options) {
    client.assertRefused(yarn, message, options);
  }
}
