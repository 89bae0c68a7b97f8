package io.weft.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.Test;

public class PollIntervalTest {
  @Test
  public void growsWithTheWaitBetweenItsBounds() {
    PollInterval interval = new PollInterval(Duration.ofMillis(150), Duration.ofSeconds(2));

    assertThat(interval.after(Duration.ZERO)).hasMillis(150);
    assertThat(interval.after(Duration.ofSeconds(5))).hasMillis(500);
    assertThat(interval.after(Duration.ofDays(1))).hasSeconds(2);
  }
}
