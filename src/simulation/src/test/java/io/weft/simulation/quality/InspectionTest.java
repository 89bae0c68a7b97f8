package io.weft.simulation.quality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.weft.client.model.ModelFolder;
import io.weft.client.model.ModelInspection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** What {@code inspect} shows. */
public class InspectionTest {
  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  @Test
  public void columnsAreRankedByHowMuchTheLabelDependsOnThem() throws IOException {
    Path folder = scratch.getRoot().toPath();
    Path rows =
        Tables.write(
            folder.resolve("rows.csv"),
            "y,noise,weak,strong,note",
            6000,
            1,
            random -> {
              double weak = random.nextGaussian();
              int strong = random.nextInt(4);
              return List.of(
                  Tables.flip(random, 0.7 * weak + 2 * strong - 3),
                  random.nextGaussian(),
                  weak,
                  "s" + strong,
                  "n");
            });

    for (String kind : List.of("logistic", "fm", "mlp --param hidden=8 --learning-rate 0.01")) {
      FileJob job =
          new FileJob(
              folder,
              "--model %s --label y --ignore note --epochs 3 --input %s".formatted(kind, rows));
      Path model = job.model();
      ModelInspection shown = inspect(model);

      assertThat(shown.columns())
          .extracting(ModelInspection.ColumnUse::name)
          .as(kind)
          .containsExactly("strong", "weak", "noise");
      assertThat(shown.columns().stream().mapToDouble(ModelInspection.ColumnUse::importance).sum())
          .isCloseTo(1, within(1e-3));
      assertThat(shown.unusedColumns()).containsExactly("note");
      assertThat(shown.bytes()).isEqualTo(Files.size(model.resolve("weights.safetensors")));
      assertThat(shown.text())
          .contains(job.succeeds().modelSha256(), "6,000 rows of " + rows, "for 3 epochs");
    }
  }

  @Test
  public void everyModelOfTheFirstReleaseIsShown() throws IOException {
    try (var files =
        Files.find(
            Path.of("../fixtures/0.1.0"), 9, (file, attributes) -> file.endsWith("model.json"))) {
      assertThat(files.toList())
          .isNotEmpty()
          .allSatisfy(
              card -> {
                ModelInspection shown = inspect(card.getParent().toAbsolutePath());
                assertThat(shown.origin()).isNull();
                assertThat(shown.bytes()).isPositive();
                assertThat(shown.text()).contains(shown.model(), shown.modelSha256());
              });
    }
  }

  private static ModelInspection inspect(Path model) throws IOException {
    return ModelInspection.of(
        ModelFolder.open(
            new Configuration(), "inspect", new org.apache.hadoop.fs.Path(model.toUri())));
  }
}
