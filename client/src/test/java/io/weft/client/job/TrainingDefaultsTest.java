package io.weft.client.job;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.Retention;
import io.weft.client.ClientFixture;
import io.weft.core.settings.Mode;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;

/** The mode, the epochs and the patience that a training job gets if the user gives none. */
public class TrainingDefaultsTest {
  @Rule public final ClientFixture client = new ClientFixture();

  @Test
  public void aJobIsSyncUnlessItAsksOtherwise() throws IOException {
    assertThat(client.checked().fingerprint()).containsEntry("--mode", "sync");
    assertThat(validated().get(Options.MODE)).isEqualTo(Mode.SYNC);
    assertThat(validated("--mode=async").get(Options.MODE)).isEqualTo(Mode.ASYNC);
  }

  @Test
  public void withoutValidationAJobRunsAllItsEpochs() throws IOException {
    assertThat(client.checked().settings().get(Options.PATIENCE)).isZero();
    assertStops(client.checked("--model=xgboost").settings(), 0, 100);
  }

  @Test
  public void withValidationAndNoEpochsAJobStopsEarly() throws IOException {
    for (String model : List.of("logistic", "linear", "softmax", "fm")) {
      assertStops(validated("--model", model), 3, 50);
    }
    assertStops(validated("--model=xgboost"), 20, 1000);
    assertStops(validated("--patience=7"), 7, 50);
  }

  @Test
  public void epochsThatAreGivenAreAllRunUnlessPatienceIsGivenToo() throws IOException {
    assertStops(validated("--epochs=4"), 0, 4);
    assertStops(validated("--epochs=4", "--patience=2"), 2, 4);
    assertStops(validated("--model=xgboost", "--epochs=4"), 0, 4);
    assertStops(validated("--model=xgboost", "--param", "num_round=4"), 0, 4);
  }

  @Test
  public void aJobThatGoesOnForMoreEpochsKeepsItsDefaults() throws IOException {
    for (String model : List.of("--model=logistic", "--model=xgboost")) {
      String validation = "--validation=" + client.path("data");
      CheckedJob first = client.checked(model, validation, "--overwrite");
      new FolderOwner("application_1_0001", first.folderFingerprint(), null, Retention.NONE)
          .write(client.conf, new Path(client.path("out.checkpoints")));
      Files.createDirectories(client.file("out.checkpoints/checkpoint-0000000001").toPath());

      assertThat(client.checked(model, validation, "--epochs=2000").fingerprint())
          .isEqualTo(first.fingerprint());
      assertStops(validated(model, "--epochs=2000", "--overwrite"), 0, 2000);
    }
  }

  @Test
  public void aPatienceOfZeroGivesTheEpochsOfAJobWithoutValidation() throws IOException {
    assertStops(validated("--patience=0"), 0, client.checked().settings().get(Options.EPOCHS));
    assertStops(validated("--model=xgboost", "--patience=0"), 0, 100);
  }

  @Test
  public void dartAndPassesNeverStopEarly() throws IOException {
    assertStops(validated("--model=xgboost", "--param", "booster=dart"), 0, 100);
    assertThat(validated("--model=kmeans", "--patience=2").get(Options.PATIENCE)).isZero();
  }

  @Test
  public void patienceNeedsValidation() {
    for (String model : List.of("logistic", "xgboost")) {
      assertThat(client.check("--model", model, "--patience=2")).isEqualTo(2);
      assertThat(client.err()).contains("--patience", "Give --validation");
    }
  }

  private Settings validated(String... options) throws IOException {
    return client
        .checked(ObjectArrays.concat("--validation=" + client.path("data"), options))
        .settings();
  }

  private static void assertStops(Settings settings, int patience, int epochs) {
    assertThat(settings.get(Options.PATIENCE)).isEqualTo(patience);
    assertThat(settings.get(Options.EPOCHS)).isEqualTo(epochs);
  }
}
