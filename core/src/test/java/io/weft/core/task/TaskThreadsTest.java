package io.weft.core.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.Test;

public class TaskThreadsTest {
  private final TaskThreads threads = new TaskThreads(3);

  @Test
  public void itemsRunAtOnceOnThreadsOfTheirOwnAndComeBackInOrder() {
    CountDownLatch together = new CountDownLatch(3);
    Set<Integer> used = ConcurrentHashMap.newKeySet();
    List<Integer> doubled =
        threads.map(
            List.of(1, 2, 3, 4, 5),
            (thread, item) -> {
              used.add(thread);
              together.countDown();
              Uninterruptibles.awaitUninterruptibly(together, Duration.ofSeconds(30));
              return 2 * item;
            });
    assertThat(doubled).containsExactly(2, 4, 6, 8, 10);
    assertThat(used).containsExactlyInAnyOrder(0, 1, 2);
  }

  @Test
  public void theFailureOfTheFirstItemIsThrown() {
    assertThatThrownBy(
            () ->
                threads.map(
                    List.of(1, 2, 3, 4),
                    (thread, item) -> {
                      if (item > 1) {
                        throw new IllegalStateException("item " + item);
                      }
                      return item;
                    }))
        .hasMessage("item 2");
  }

  @Test
  public void sharesCoverTheirRangeOnce() {
    int[] visits = new int[1_000_003];
    threads.divide(
        visits.length,
        share ->
            IntStream.range(share.start(visits.length), share.end(visits.length))
                .forEach(at -> visits[at]++));
    assertThat(Arrays.stream(visits).distinct().toArray()).containsExactly(1);
  }
}
