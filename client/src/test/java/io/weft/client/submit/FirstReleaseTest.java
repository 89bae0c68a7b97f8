package io.weft.client.submit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ObjectArrays;
import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.Retention;
import io.weft.client.ClientFixture;
import io.weft.client.cli.Command;
import io.weft.client.cli.ExitCode;
import io.weft.client.yarn.FakeYarn;
import io.weft.core.Json;
import io.weft.core.job.JobSpec;
import io.weft.core.settings.Options;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.junit.Rule;
import org.junit.Test;

/** Submitting into the folders that release 0.1.0 left for a program and for {@code predict}. */
public class FirstReleaseTest {
  private static final File FIXTURES = new File("../src/fixtures/0.1.0");

  @Rule public final ClientFixture client = new ClientFixture();
  private final FakeYarn yarn = new FakeYarn();

  @Test
  public void aProgramResumesFromItsCheckpointAndHasNoLanes() throws IOException {
    FileUtils.copyDirectory(
        new File(FIXTURES, "program.checkpoints"), client.file("out.checkpoints"));

    assertThatThrownBy(() -> submitProgram("other.sh"))
        .hasMessageContaining("The command was")
        .hasMessageNotContaining("--lanes");
    assertThat(submitProgram("program.sh")).isEqualTo(ExitCode.SUCCEEDED);

    assertThat(client.mark().retention().superseded()).isZero();
    JobSpec spec = Json.read(client.read("staging/" + yarn.lastId() + "/job.json"), JobSpec.class);
    assertThat(List.of(spec.values(), spec.fingerprint()).toString())
        .doesNotContain("weft.lanes", "4096");
  }

  @Test
  public void aRunningProgramIsAttachedTo() throws IOException {
    FileUtils.copyDirectory(
        new File(FIXTURES, "program.checkpoints"), client.file("out.checkpoints"));
    client.write("out/" + FolderOwner.FILE, client.read("out.checkpoints/" + FolderOwner.FILE));
    String running = client.mark().application();
    yarn.accept(ApplicationId.fromString(running));

    submitProgram("program.sh");

    assertThat(client.out()).contains(running);
    assertThat(yarn.submitted).isEmpty();
  }

  @Test
  public void predictHasNoCheckpointFolderAndRemovesTheOneThatItHad() throws IOException {
    client.conf.set(Options.CHECKPOINT_DIR.key(), client.path("of-the-site"));
    predict();
    assertThat(client.read("staging/" + yarn.lastId() + "/job.json"))
        .doesNotContain("checkpoint-dir");
    assertThat(client.getRoot().list())
        .containsExactlyInAnyOrder("data", "weft.jar", "staging", "out");
    assertThat(client.file("out/_checkpoints")).doesNotExist();
    yarn.reports.clear();
    client.write("out/_checkpoints/" + FolderOwner.FILE, client.read("out/" + FolderOwner.FILE));

    predict();

    assertThat(yarn.submitted).hasSize(2);
    assertThat(client.file("out/_checkpoints")).doesNotExist();
  }

  @Test
  public void aRunningPredictionIsAttachedTo() throws IOException {
    predict();
    Path output = new Path(client.path("out"));
    Map<String, String> then =
        new TreeMap<>(FolderOwner.read(client.conf, output).orElseThrow().fingerprint());
    assertThat(then.put("--validation", "none")).isNull();
    FolderOwner owner = new FolderOwner(yarn.lastId().toString(), then, null, Retention.NONE);
    owner.write(client.conf, output);
    owner.write(client.conf, new Path(output, "_checkpoints"));

    predict();

    assertThat(client.err()).contains("Attached to " + yarn.lastId());
    assertThat(yarn.submitted).hasSize(1);
  }

  @Test
  public void aTrainingJobsCheckpointsOfThatNameStay() throws IOException {
    client.submit(yarn, "--detach", "--checkpoint-dir", client.path("out/_checkpoints"));
    yarn.reports.clear();

    predict("--overwrite");

    assertThat(client.file("out/_checkpoints/" + FolderOwner.FILE)).exists();
  }

  private ExitCode submitProgram(String script) throws IOException {
    String files = new File(FIXTURES, "input/program.sh").getPath();
    return client.submitCommand(
        yarn,
        Command.SUBMIT,
        "--detach",
        "--output=" + client.path("out"),
        "--files=" + files,
        "--",
        "sh",
        script);
  }

  private void predict(String... more) throws IOException {
    String[] words = {
      "--detach",
      "--model-dir=" + new File(FIXTURES, "chain").getCanonicalPath(),
      "--input=" + client.path("data"),
      "--output=" + client.path("out")
    };
    client.submitCommand(yarn, Command.PREDICT, ObjectArrays.concat(words, more, String.class));
  }
}
