package io.weft.client.folders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.client.ClientFixture;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

public class SubmissionLockTest {
  @Rule public final ClientFixture client = new ClientFixture();
  @Rule public final Timeout neverHang = Timeout.seconds(120);

  @Test
  public void oneProcessHoldsItAtATimeWhicheverFolderIsWhich() throws Exception {
    AtomicInteger inside = new AtomicInteger();
    Callable<Integer> rival =
        () -> {
          boolean crossed = Thread.currentThread().getId() % 2 == 0;
          try (SubmissionLock lock =
              SubmissionLock.take(crossed ? folders("b", "a") : folders("a", "b"), warning -> {})) {
            int most = inside.incrementAndGet();
            client.write("a/work", "some");
            return Math.max(most, inside.getAndDecrement());
          }
        };
    ExecutorService threads = Executors.newFixedThreadPool(8);
    for (Future<Integer> most : threads.invokeAll(Collections.nCopies(40, rival))) {
      assertThat(most.get()).isEqualTo(1);
    }
    threads.shutdown();
    assertThat(client.file("b")).isEmptyDirectory();
  }

  @Test
  public void aKilledClientsLockIsTakenOver() throws IOException {
    client.write("a/" + JobFolders.LOCK_FILE, "");
    SubmissionLock.take(folders("a", "b"), warning -> {}, Duration.ofMillis(200)).close();

    assertThat(client.file("a")).isEmptyDirectory();
  }

  @Test
  public void oneThatIsHeldForLongIsNotTakenForAbandoned() throws Exception {
    Duration abandoned = Duration.ofSeconds(2);
    CompletableFuture<String> warned = new CompletableFuture<>();
    FutureTask<SubmissionLock> rival =
        new FutureTask<>(() -> SubmissionLock.take(folders("a", "b"), warned::complete, abandoned));
    try (SubmissionLock lock = SubmissionLock.take(folders("a", "b"), warning -> {}, abandoned)) {
      new Thread(rival).start();
      assertThatThrownBy(() -> rival.get(3, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);
      assertThat(warned.get()).contains("Another command holds");
    }
    rival.get().close();
  }

  private JobFolders folders(String output, String checkpoints) {
    return new JobFolders(
        client.conf,
        new Path(client.file(output).toURI()),
        new Path(client.file(checkpoints).toURI()));
  }
}
