package io.weft.am.coordinator.builtin;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.TaskState;
import java.util.List;
import org.junit.Test;

public class IncrementChainTest {
  private static final long CUT = 7;
  private static final long MODEL_BYTES = 1000;

  @Test
  public void takesAnIncrementOfUpToHalfTheModel() {
    IncrementChain chain = new IncrementChain(CUT, "a", 0, 0);

    assertThat(chain.accepts(List.of(held(CUT, 900), held(CUT, 100)))).isTrue();
    assertThat(chain.accepts(List.of(held(CUT, 900), held(CUT, 101)))).isFalse();
  }

  @Test
  public void endsWhenItIsLongOrAsLargeAsTheModel() {
    assertThat(new IncrementChain(CUT, "a", 9, 990).accepts(List.of(held(CUT, 10)))).isTrue();
    assertThat(new IncrementChain(CUT, "a", 10, 990).accepts(List.of(held(CUT, 10)))).isFalse();
    assertThat(new IncrementChain(CUT, "a", 9, 991).accepts(List.of(held(CUT, 10)))).isFalse();
  }

  @Test
  public void endsWhenAServerHasTakenASnapshotThatWasNotCommitted() {
    assertThat(new IncrementChain(CUT, "a", 0, 0).accepts(List.of(held(CUT, 1), held(CUT + 1, 1))))
        .isFalse();
  }

  private static TaskState.CutState.Held held(long since, long bytes) {
    return new TaskState.CutState.Held(
        since + 1, List.of(), new TaskState.Changes(since, bytes, MODEL_BYTES));
  }
}
