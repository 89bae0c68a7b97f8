package io.weft.client.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.util.ShutdownHookManager;
import org.junit.Test;

public class SignalHandlerTest {
  @Test
  public void sigtermKillsTheJobThenRunsOtherHooksAndExitsWith3() throws Exception {
    Process process =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-cp",
                System.getProperty("java.class.path"),
                Following.class.getName())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      assertThat(process.inputReader().readLine()).isEqualTo("following");
      process.toHandle().destroy();
      assertThat(process.inputReader().lines()).containsExactly("killed", "reported", "closed");
      assertThat(process.waitFor()).isEqualTo(3);
    } finally {
      process.destroyForcibly();
    }
  }

  /** Stands for a following {@code submit}. */
  static final class Following {
    public static void main(String[] args) throws InterruptedException {
      ShutdownHookManager.get()
          .addShutdownHook(() -> System.out.println("closed"), FileSystem.SHUTDOWN_HOOK_PRIORITY);
      CountDownLatch killed = new CountDownLatch(1);
      try (SignalHandler signals =
          SignalHandler.onSignal(
              () -> {
                System.out.println("killed");
                killed.countDown();
              })) {
        System.out.println("following");
        killed.await();
        System.out.println(signals.hasBegun() ? "reported" : "unaware");
      }
    }
  }
}
