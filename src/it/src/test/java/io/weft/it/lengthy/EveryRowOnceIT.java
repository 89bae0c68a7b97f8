package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.Lab;
import io.weft.it.Ordeal;
import org.junit.Rule;
import org.junit.Test;

/** The modes whose models differ from run to run still count every row once an epoch. */
public class EveryRowOnceIT {
  @Rule public final Lab lab = new Lab();

  @Test
  public void inAsyncMode() {
    assertThat(Ordeal.run(lab, "--mode async --batch-size 32").rowsPerEpoch())
        .containsOnly((long) Lab.ROWS);
  }

  @Test
  public void withAQuorum() {
    assertThat(Ordeal.run(lab, "--mode sync --quorum 0.6 --batch-size 192").rowsPerEpoch())
        .containsOnly((long) Lab.ROWS);
  }
}
