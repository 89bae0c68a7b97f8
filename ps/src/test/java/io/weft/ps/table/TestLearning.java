package io.weft.ps.table;

import io.weft.core.settings.OptimizerKind;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.training.LearningSettings;
import java.util.Map;

/** Makes the settings of a table's tests. */
final class TestLearning {
  private TestLearning() {}

  static LearningSettings of(OptimizerKind kind, double rate, double l1, double l2, long seed) {
    return new LearningSettings(
        new Settings(Map.of())
            .with(Options.OPTIMIZER, kind.name())
            .with(Options.LEARNING_RATE, "" + rate)
            .with(Options.L1, "" + l1)
            .with(Options.L2, "" + l2)
            .with(Options.SEED, "" + seed),
        1);
  }
}
