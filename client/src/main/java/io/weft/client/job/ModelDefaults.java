package io.weft.client.job;

import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.training.TrainingMethod;
import io.weft.engine.boost.BoostedTrees;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Fits a job's settings to its model: the model's own defaults, and options that it has no use for.
 */
final class ModelDefaults {

  /** XGBoost's own names for what is {@code --epochs} here. */
  private static final List<String> ROUNDS =
      List.of("num_round", "num_boost_round", "n_estimators");

  private ModelDefaults() {}

  /** Before the model is made, since these are no parameters of its. */
  static Settings withRoundsAsEpochs(Settings settings) {
    Settings result = settings;
    for (String name :
        settings.get(Options.MODEL).equals(BoostedTrees.NAME) ? ROUNDS : List.<String>of()) {
      String rounds = settings.pairs(Options.PARAM).get(name);
      if (rounds != null && result.has(Options.EPOCHS)) {
        throw new BadSettingException(
            "The rounds are given twice, once as --param %s. Keep --epochs alone.".formatted(name));
      }
      result =
          rounds == null
              ? result
              : result.withoutPair(Options.PARAM, name).with(Options.EPOCHS, rounds);
    }
    return result;
  }

  static Settings forTraining(Settings given, ModelCheck model, Consumer<String> warnings) {
    String name = given.get(Options.MODEL);
    Settings settings = withDefaults(given, model.defaults());
    if (model.work() == TrainingMethod.GRADIENT) {
      if (settings.get(Options.SERVERS) == 0) {
        throw new BadSettingException(
            "--servers is 0, and --model %s needs at least 1.".formatted(name));
      }
      return settings;
    }
    Options.ALL.stream()
        .filter(
            option ->
                option.servesTraining() && !option.serves(Option.Use.valueOf(model.work().name())))
        .filter(given::has)
        .forEach(
            option ->
                warnings.accept("--model %s has no use for %s.".formatted(name, option.flag())));
    if (settings.get(Options.SERVERS) > 1) {
      warnings.accept("--model %s runs with one server, whatever --servers says.".formatted(name));
    }
    // A model without a label is measured on its own rows, unless others are given.
    boolean onInput = !model.target().hasLabel() && settings.get(Options.VALIDATION).isEmpty();
    return (onInput
            ? settings.with(Options.VALIDATION, String.join(",", settings.get(Options.INPUT_PATHS)))
            : settings)
        .with(Options.SERVERS, "1");
  }

  /** CUDA's driver takes some hundred megabytes of the container, and pinned buffers more. */
  static Settings withRoomForGpus(Settings settings) {
    return settings.get(Options.WORKER_GPUS) > 0 && !settings.has(Options.WORKER_MEMORY)
        ? settings.with(Options.WORKER_MEMORY, "2g")
        : settings;
  }

  static Settings forPrediction(Settings settings) {
    return settings.with(Options.SERVERS, "0").with(Options.VALIDATION, "");
  }

  private static Settings withDefaults(Settings given, Map<String, String> defaults) {
    Settings settings = given;
    Settings suited = new Settings(Map.of());
    for (Option<?> option : Options.ALL) {
      String value = defaults.get(option.name());
      suited = value == null ? suited : suited.with(option, value);
      settings =
          value == null || given.has(option) || option.equals(Options.LEARNING_RATE)
              ? settings
              : settings.with(option, value);
    }
    String rate = defaults.get(Options.LEARNING_RATE.name());
    boolean ownOptimizer = settings.get(Options.OPTIMIZER) == suited.get(Options.OPTIMIZER);
    return rate != null && ownOptimizer && !given.has(Options.LEARNING_RATE)
        ? settings.with(Options.LEARNING_RATE, rate)
        : settings;
  }
}
