package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Submission;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;

/** A task's cores share its work, and change no result. */
public class CoresIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aSyncModelAndItsPredictionsAreTheSameOnOneCoreAndOnFour() {
    for (String model : List.of("logistic", "fm", "deepfm", "kmeans")) {
      assertThat(results(model, 4)).as(model).isEqualTo(results(model, 1));
    }
  }

  private List<Object> results(String model, int cores) {
    Path trained = workspace.path(model + cores);
    Submission training =
        Submission.of(workspace.path("train"), trained)
            .with("--model", model)
            .with("--workers 1 --epochs 6 --batch-size 3000")
            .with("--worker-cores", cores)
            .with("--server-cores", cores);
    String hash = workspace.start(training).finish().expect(0).summary().modelSha256();
    Submission scoring =
        Submission.predict(
                trained, workspace.path("validation"), workspace.path(model + cores + "-scores"))
            .with("--workers 1")
            .with("--worker-cores", cores);
    return List.of(hash, workspace.run(scoring).predictions());
  }
}
