package io.weft.core.hdfs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.Test;

public class ParallelIoTest {
  @Test
  public void theCallsRunTogetherAsTheCallersUserAndAnswerInOrder() throws Exception {
    CountDownLatch second = new CountDownLatch(1);
    List<Callable<String>> calls =
        List.of(
            () -> "first " + second.await(1, TimeUnit.MINUTES),
            () -> {
              second.countDown();
              return UserGroupInformation.getCurrentUser().getUserName();
            });
    PrivilegedExceptionAction<List<String>> all = () -> ParallelIo.all(calls);
    assertThat(UserGroupInformation.createRemoteUser("owner").doAs(all))
        .containsExactly("first true", "owner");
  }

  @Test
  public void aFailureIsThrownAsItIsOnceNoOtherCallRuns() {
    CountDownLatch begun = new CountDownLatch(1);
    AtomicBoolean ended = new AtomicBoolean();
    IOException failure = new FileNotFoundException("gone");
    List<Callable<Boolean>> calls =
        List.of(
            () -> {
              begun.await();
              throw failure;
            },
            () -> {
              begun.countDown();
              try {
                return new CountDownLatch(1).await(1, TimeUnit.MINUTES);
              } finally {
                ended.set(true);
              }
            });
    assertThatThrownBy(() -> ParallelIo.all(calls)).isSameAs(failure);
    assertThat(ended).isTrue();
  }
}
