package io.weft.am.coordinator.builtin;

import com.google.common.base.Ascii;
import io.weft.am.coordinator.common.InputStatistics;
import io.weft.core.SecretMasking;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.training.LearningSettings;
import io.weft.core.training.Schedule;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The options that shape a model, with every default worked out, for the summary and the page. */
final class ResolvedSettings {
  private ResolvedSettings() {}

  static Map<String, String> of(Settings settings, InputStatistics input, boolean byGradient) {
    Schedule schedule = input.schedule();
    Map<String, String> resolved = new LinkedHashMap<>();
    resolved.put(Options.MODEL.name(), settings.get(Options.MODEL));
    settings
        .pairs(Options.PARAM)
        .forEach(
            (name, value) ->
                resolved.put(
                    Options.PARAM.name() + " " + name,
                    SecretMasking.isSensitive(name) ? "(hidden)" : value));
    List<Option<?>> options =
        new ArrayList<>(
            List.of(
                Options.EPOCHS,
                Options.PATIENCE,
                Options.LANES,
                Options.SEED,
                Options.LEARNING_RATE));
    if (input.encoding().recipe() != null) {
      options.add(Options.FEATURES);
    }
    if (byGradient) {
      options.addAll(List.of(Options.MODE, Options.OPTIMIZER, Options.L1));
      Stream.of(Options.MIN_COUNT, Options.EXPIRE_AFTER)
          .filter(settings::has)
          .forEach(options::add);
    }
    options.forEach(
        option ->
            settings
                .find(option)
                .ifPresent(
                    value -> resolved.put(option.name(), Ascii.toLowerCase(value.toString()))));
    if (byGradient) {
      LearningSettings learning = LearningSettings.of(settings, schedule, input.encoding());
      resolved.put(
          Options.BATCH_SIZE.name(),
          Long.toString((long) Math.ceil(schedule.rowsPerUpdate(settings.get(Options.MODE)))));
      resolved.put(Options.LEARNING_RATE.name(), Float.toString((float) learning.rate()));
      resolved.put(Options.L2.name(), Float.toString((float) learning.l2()));
    }
    return resolved;
  }
}
