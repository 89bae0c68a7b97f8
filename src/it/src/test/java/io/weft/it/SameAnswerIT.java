package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Summary;
import org.junit.Rule;
import org.junit.Test;

/** In sync mode neither faults nor the job's size change the model. */
public class SameAnswerIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void theModelAfterEveryKindOfFaultIsTheUndisturbedOne() {
    Summary calm =
        workspace.letFinish(
            workspace.start(
                workspace
                    .puppet()
                    .with("--output", workspace.path("calm"))
                    // So that the two models also come from different compilers.
                    .with("--env", QuickStart.VARIABLE + "=")
                    .with("--workers 2 --servers 1 --mode sync --batch-size 192")));

    Summary tried = FaultSequence.run(workspace, "--mode sync --batch-size 192");

    assertThat(calm.recoveries()).isEmpty();
    assertThat(tried.modelSha256()).isEqualTo(calm.modelSha256());
    assertThat(tried.validation()).isEqualTo(calm.validation());
  }
}
