package io.weft.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.Test;

public class DemoReportTest {
  @Test
  public void showsTheModelBetweenItsBounds() {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    report(1000L, 1000L).printTo(new PrintStream(text, true, UTF_8));
    assertThat(text.toString(UTF_8))
        .containsSubsequence("No row was lost", "worker-1", "420 ms", "0.6931", "0.4100", "0.4000");
  }

  @Test
  public void findsAMissingRowOrEpoch() {
    assertThat(report(1000L, 999L).problems())
        .containsExactly("Epoch 2 applied 999 rows, not 1,000.");
    assertThat(report(1000L).problems()).containsExactly("The job reports 1 epoch, not 2.");
  }

  private static DemoReport report(Long... rows) {
    Map<String, Number> measures = Map.of("logloss", 0.41, "auc", 0.8);
    List<Summary.Recovery> recoveries = List.of(new Summary.Recovery("worker-1", "killed", 420));
    Summary summary =
        new Summary(
            "app",
            JobState.SUCCEEDED,
            "",
            List.of(rows),
            0,
            0,
            0,
            new HashMap<>(measures),
            null,
            null,
            null,
            null,
            "",
            recoveries);
    ClickLog.Sample sample = new ClickLog.Sample(1000, 500, 400);
    return new DemoReport(summary, 2, sample, sample);
  }
}
