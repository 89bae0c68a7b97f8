package io.weft.ps.table;

import io.weft.core.settings.OptimizerKind;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.training.Schedule;

/** The settings that decide how weights start and move, with their defaults worked out. */
public record LearningSettings(
    OptimizerKind optimizer, double rate, double l1, double l2, long seed) {
  public static LearningSettings of(Settings settings, Schedule schedule) {
    OptimizerKind optimizer = settings.get(Options.OPTIMIZER);
    return new LearningSettings(
        optimizer,
        settings.find(Options.LEARNING_RATE).orElse(optimizer.defaultRate()),
        settings.get(Options.L1),
        settings.find(Options.L2).orElse(1.0 / schedule.rows()),
        settings.get(Options.SEED));
  }
}
