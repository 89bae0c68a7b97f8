package io.weft.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.Role;
import java.util.stream.IntStream;
import org.junit.Test;

/** YARN kills a container that outgrows its limit, so the JVMs' limits must add up to less. */
public class MemoryBudgetTest {
  /** An allowance for what a JVM holds in RAM beside its heap and its buffers. */
  private static final int BARE_JVM = 90;

  @Test
  public void theJvmsFitAnyContainerFrom512MegabytesToATerabyte() {
    int lastHeap = 0;
    for (int container :
        IntStream.concat(
                IntStream.iterate(512, mb -> mb < 1 << 20, mb -> mb + mb / 64),
                IntStream.of(1 << 20))
            .toArray()) {
      MemoryBudget task = MemoryBudget.ofTask(container);
      assertThat(most(task) + most(MemoryBudget.AGENT)).isBetween(container * 8 / 10, container);
      assertThat(most(MemoryBudget.ofMaster(container))).isBetween(container * 8 / 10, container);
      assertThat(task.heap()).isGreaterThanOrEqualTo(Math.max(128, lastHeap));
      assertThat(task.direct()).isGreaterThanOrEqualTo(32);
      lastHeap = task.heap();
    }
  }

  @Test
  public void theOptionsCarryTheBudget() {
    assertThat(new MemoryBudget(300, 70).jvmOptions())
        .contains("-Xmx300m", "-XX:MaxDirectMemorySize=70m", "-XX:+ExitOnOutOfMemoryError");
  }

  private static int most(MemoryBudget budget) {
    return budget.heap() + budget.direct() + BARE_JVM;
  }

  @Test
  public void aServersHeapStartsSmallSoThatItsTablesMayHaveNearlyAllTheRoom() {
    MemoryBudget shared = MemoryBudget.ofTask(1024);
    assertThat(shared.forTables().direct()).isEqualTo(shared.heap() + shared.direct() - 48);
    assertThat(shared.forTables().taskOptions(Role.SERVER)).contains("-Xms48m");
  }
}
