package io.weft.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.Test;

public class ClickLogTest {
  @Test
  public void writesRepeatableRowsWithSomethingToLearn() throws IOException {
    StringBuilder text = new StringBuilder();
    StringBuilder again = new StringBuilder();
    ClickLog.Sample sample = new ClickLog(1).write(text, 5000);
    new ClickLog(1).write(again, 5000);

    assertThat(again.toString()).isEqualTo(text.toString());
    assertThat(text.toString().lines())
        .hasSize(5000)
        .allMatch(line -> line.matches("[01]( [1-9][0-9]*:1){7}"))
        .filteredOn(line -> line.startsWith("1"))
        .hasSize((int) sample.clicks());
    assertThat(sample.meanTrueLoss()).isLessThan(0.9 * sample.meanLossOf(sample.clickRate()));
  }
}
