package io.weft.ps.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.base.Ascii;
import io.weft.api.Table;
import io.weft.core.settings.OptimizerKind;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import io.weft.ps.keys.Partitions;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.Test;

/** A table's own optimizer and penalty, beside the job's. */
public class TableSettingsTest {
  private static final List<Table> PLAIN = List.of(Table.sparse("w", 1), Table.dense("w", 1));

  @Test
  public void aTablesOwnOptimizerActsAsIfItWereTheJobs() {
    for (Table table : PLAIN) {
      for (OptimizerKind kind : OptimizerKind.values()) {
        Table own = table.withOptimizer(new Table.Optimizer(Ascii.toLowerCase(kind.name()), 0.25));
        float expected = afterTwoSteps(TestLearning.of(kind, 0.25, 0, 0.1, 1), table)[0];
        for (OptimizerKind jobs : OptimizerKind.values()) {
          assertThat(afterTwoSteps(TestLearning.of(jobs, 3, 0, 0.1, 1), own))
              .as("%s under %s in a job of %s", table, kind, jobs)
              .containsExactly(expected);
        }
      }
    }
  }

  @Test
  public void otherTablesKeepTheJobsOptimizer() {
    Table own = Table.sparse("own", 1).withOptimizer(new Table.Optimizer("adam", 0.25));
    // Adam moves by its rate under a steady gradient, and SGD by its rate times the mean gradient.
    assertThat(afterTwoSteps(TestLearning.of(OptimizerKind.SGD, 1, 0, 0, 1), own, PLAIN.get(0)))
        .containsExactly(new float[] {-0.5f, -4}, within(1e-4f));
  }

  @Test
  public void aTablesFactorScalesOnlyTheDefaultPenalty() {
    Settings sgd = new Settings(Map.of("weft.optimizer", "sgd", "weft.learning-rate", "1"));
    Table[] tables = {Table.sparse("plain", 1), Table.sparse("heavy", 1).withDefaultPenalty(3)};
    // Each step takes 2 away, and divides by 1 plus the penalty.
    assertThat(afterTwoSteps(new LearningSettings(sgd, 1, 1, 1, false, 0), tables))
        .containsExactly(-1.5f, -0.625f);
    assertThat(afterTwoSteps(new LearningSettings(sgd.with(Options.L2, "1"), 1000), tables))
        .containsExactly(-1.5f, -1.5f);
    assertThat(
            afterTwoSteps(
                new LearningSettings(sgd.with(Options.FEATURES, "0.1.0"), 1, 1, 1, false, 0),
                tables))
        .containsExactly(-1.5f, -1.5f);
  }

  /** Each table's one weight after two steps on a mean gradient of 2. */
  private static float[] afterTwoSteps(LearningSettings learning, Table... tables) {
    Shard shard = new Shard(List.of(tables), Partitions.ALL, learning, new TaskThreads(1));
    Parameters numbers = shard.newParameters();
    numbers.keys().add(7);
    numbers.fit();
    for (int step = 1; step <= 2; step++) {
      IntStream.range(0, tables.length).forEach(table -> numbers.values(table)[0] = 8);
      shard.update(numbers, new Step(step, 4, 1));
    }
    shard.read(numbers);
    float[] weights = new float[tables.length];
    IntStream.range(0, tables.length).forEach(table -> weights[table] = numbers.values(table)[0]);
    return weights;
  }
}
