package io.weft.ps.table;

import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;

/**
 * The job's options as the tables and their optimizers see them.
 *
 * @param rows in one epoch, on which the default of {@code --l2} depends
 */
public record LearningSettings(Settings options, long rows) {
  double rate() {
    return options.find(Options.LEARNING_RATE).orElse(options.get(Options.OPTIMIZER).defaultRate());
  }

  double l2() {
    return options.find(Options.L2).orElse(1.0 / rows);
  }
}
