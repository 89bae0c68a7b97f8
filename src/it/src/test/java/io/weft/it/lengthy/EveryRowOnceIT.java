package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.FaultSequence;
import io.weft.it.fixture.Workspace;
import java.io.IOException;
import org.junit.Rule;
import org.junit.Test;

/** The modes whose models differ from run to run still count every row once an epoch. */
public class EveryRowOnceIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void inAsyncMode() throws IOException {
    assertThat(FaultSequence.run(workspace, "--mode async --batch-size 32").rowsPerEpoch())
        .containsOnly((long) Workspace.ROWS);
  }

  @Test
  public void withAQuorum() throws IOException {
    assertThat(
            FaultSequence.run(workspace, "--mode sync --quorum 0.6 --batch-size 192")
                .rowsPerEpoch())
        .containsOnly((long) Workspace.ROWS);
  }
}
