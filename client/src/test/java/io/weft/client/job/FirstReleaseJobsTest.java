package io.weft.client.job;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.weft.client.ClientFixture;
import io.weft.client.cli.Arguments;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.core.job.JobType;
import io.weft.core.settings.Features;
import io.weft.core.settings.Mode;
import io.weft.core.settings.Options;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.Rule;
import org.junit.Test;

/** Checking a training job whose folders hold a checkpoint of release 0.1.0. */
public class FirstReleaseJobsTest {
  private static final File FIXTURES = new File("../src/fixtures/0.1.0");

  @Rule public final ClientFixture client = new ClientFixture();

  @Test
  public void theSameCommandIsTheSameJobForEveryModel() throws IOException {
    for (String name :
        List.of("chain", "deepfm", "fm", "kmeans", "linear", "mlp", "pca", "softmax", "xgboost")) {
      CheckedJob job = resubmit(name);
      assertThat(withoutInput(job.folderFingerprint()))
          .as(name)
          .containsExactlyInAnyOrderEntriesOf(
              withoutInput(job.upgrade(client.mark().fingerprint())));
    }
  }

  @Test
  public void aJobResumesWithTheSettingsThatItRecorded() throws IOException {
    CheckedJob job = resubmit("linear");

    assertThat(job.settings().get(Options.MODE)).isEqualTo(Mode.ASYNC);
    assertThat(job.settings().get(Options.EPOCHS)).isEqualTo(20);
    assertThat(job.settings().get(Options.PATIENCE)).isZero();
    assertThat(job.settings().get(Options.FEATURES)).isEqualTo(Features.FIRST_RELEASE);
    assertThat(((JobType.Training) job.type()).rules().features()).isNull();
    assertThat(job.notes()).anyMatch(note -> note.contains("release 0.1.0"));
  }

  @Test
  public void whatTheUserGivesOutranksWhatWasRecorded() throws IOException {
    CheckedJob job = resubmit("linear", "--epochs=30", "--mode=sync");

    assertThat(job.settings().get(Options.EPOCHS)).isEqualTo(30);
    assertThat(job.fingerprint()).containsEntry("--mode", "sync");
  }

  @Test
  public void overwriteStartsAfreshWithTodaysDefaults() throws IOException {
    CheckedJob job = resubmit("linear", "--overwrite");

    assertThat(job.settings().get(Options.MODE)).isEqualTo(Mode.SYNC);
    assertThat(job.settings().get(Options.PATIENCE)).isPositive();
    assertThat(job.settings().get(Options.FEATURES)).isEqualTo(Features.AUTO);
    assertThat(job.notes()).noneMatch(note -> note.contains("release 0.1.0"));
  }

  @Test
  public void aFingerprintOfTodayIsNotTakenForTheFirstReleases() throws IOException {
    CheckedJob job = client.checked();
    assertThat(job.upgrade(job.folderFingerprint())).isEqualTo(job.folderFingerprint());
  }

  /** Checks a fixture's own command line against a copy of its checkpoint folder. */
  private CheckedJob resubmit(String name, String... more) throws IOException {
    FileUtils.deleteDirectory(client.file("out.checkpoints"));
    FileUtils.copyDirectory(
        new File(FIXTURES, name + ".checkpoints"), client.file("out.checkpoints"));
    List<String> words = new ArrayList<>(List.of(more));
    words.add("--output=" + client.path("out"));
    for (String word :
        Splitter.on(' ')
            .split(Files.readString(FIXTURES.toPath().resolve(name + "/options")).trim())) {
      words.add(word.replace("viewfs://fixtures", FIXTURES.getCanonicalPath()));
    }
    Arguments arguments = Arguments.parse(Command.SUBMIT, words);
    return CheckedJob.check(arguments, ClientConfig.of(arguments, client.conf), warning -> {});
  }

  /** The input's hash covers its files' paths and times, which are others here. */
  private static Map<String, String> withoutInput(Map<String, String> fingerprint) {
    return Maps.filterKeys(fingerprint, flag -> !List.of("--input", "--validation").contains(flag));
  }
}
