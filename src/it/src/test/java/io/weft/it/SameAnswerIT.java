package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.FaultSequence;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Summary;
import java.io.IOException;
import org.junit.Rule;
import org.junit.Test;

/** In sync mode neither faults nor the job's size change the model. */
public class SameAnswerIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void theModelAfterEveryKindOfFaultIsTheUndisturbedOne() throws IOException {
    Summary undisturbed =
        workspace.letFinish(
            workspace.start(
                workspace
                    .controlled()
                    .with("--output", workspace.path("undisturbed"))
                    // So that the two models also come from different compilers.
                    .with("--env", "JDK_JAVA_OPTIONS=-XX:TieredStopAtLevel=1")
                    .with("--workers 2 --servers 1 --mode sync --batch-size 192")));

    Summary disturbed = FaultSequence.run(workspace, "--mode sync --batch-size 192");

    assertThat(undisturbed.recoveries()).isEmpty();
    assertThat(disturbed.modelSha256()).hasSize(64).isEqualTo(undisturbed.modelSha256());
    assertThat(disturbed.validation()).isEqualTo(undisturbed.validation());
  }
}
