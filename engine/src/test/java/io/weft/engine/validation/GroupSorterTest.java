package io.weft.engine.validation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.Test;

public class GroupSorterTest {
  @Test
  public void rowsThatNeedSeveralRunsComeOutInOrder() throws IOException {
    Random random = new Random(1);
    List<ScoredRow> rows =
        Stream.generate(() -> new ScoredRow(random.nextInt(-3, 3), random.nextInt(1000), 2, true))
            .limit(600_000)
            .toList();
    GroupSorter sorter = new GroupSorter();
    rows.forEach(sorter::add);
    List<ScoredRow> sorted = new ArrayList<>();

    sorter.drain(sorted::add);

    assertThat(sorted.equals(rows.stream().sorted().toList())).isTrue();
  }
}
