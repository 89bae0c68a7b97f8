package io.weft.client.job;

import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.client.cli.CommandException;
import io.weft.client.folders.JobFolders;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Mode;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.data.format.ReadOptions;
import io.weft.data.plan.InputPlan;
import io.weft.data.schema.Schema;
import io.weft.engine.model.ModelCard;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A job that trains a model which Weft runs itself. The model decides the {@link TrainingMethod},
 * and what differs between the methods is in {@link #prepareGradient}, {@link #preparePasses} and
 * {@link #prepareBoosting}.
 */
final class TrainingJob extends ModelJob {
  private final Optional<ModelCard> initial;
  private final ModelTraits model;

  TrainingJob(ClientConfig config, Consumer<String> warnings) throws IOException {
    super(requireOptions(config), JobFolders.withCheckpoints(config), warnings);
    if (get(Options.QUORUM) < 1 && get(Options.MODE) != Mode.SYNC) {
      throw new BadSettingException(
          "--quorum %s has no meaning in async mode. Add --mode sync, or leave --quorum out."
              .formatted(get(Options.QUORUM)));
    }
    initial = settings().has(Options.INIT_MODEL) ? Optional.of(adoptInitial()) : Optional.empty();
    model = loadModel(initial);
    switch (model.method()) {
      case GRADIENT -> prepareGradient();
      case PASSES -> preparePasses();
      case BOOSTING -> prepareBoosting();
    }
  }

  @Override
  public JobType type() {
    return new JobType.Training(
        model.method(), model.target(), initial.map(ModelCard::encoding).orElse(null));
  }

  @Override
  String defaultName() {
    return "weft " + get(Options.MODEL);
  }

  private void prepareGradient() throws IOException {
    applyModelDefaults(Option.Use.GRADIENT);
    if (get(Options.SERVERS) == 0) {
      throw new BadSettingException(
          "--servers is 0, and --model %s needs at least 1.".formatted(get(Options.MODEL)));
    }
    warnOfIdleGpus(model);
    listAndDescribeInputs();
  }

  private void preparePasses() throws IOException {
    applyModelDefaults(Option.Use.PASSES);
    useOneServer();
    warnOfIdleGpus(model);
    // A model without a label is measured on its own rows, unless others are given.
    if (!model.target().hasLabel() && get(Options.VALIDATION).isEmpty()) {
      set(Options.VALIDATION, String.join(",", get(Options.INPUT_PATHS)));
    }
    List<String> texts =
        listAndDescribeInputs().columns().stream()
            .filter(Schema.Column::categorical)
            .map(Schema.Column::name)
            .toList();
    if (!texts.isEmpty()) {
      throw CommandException.refused(
          "--model %s takes numbers only, and --input has text. Leave it out with --ignore %s."
              .formatted(get(Options.MODEL), String.join(",", texts)));
    }
  }

  private void prepareBoosting() throws IOException {
    applyModelDefaults(Option.Use.BOOSTING);
    useOneServer();
    warnOfGpusBeyondOne();
    if (get(Options.WORKER_GPUS) > 0) {
      optionalAddOns.put(
          AddOn.XGBOOST_CUDA,
          "XGBoost computes on the CPU, so the GPUs of --worker-gpus will stand idle. To use them, put %s beside %s; mvn package -Pxgboost-cuda builds it."
              .formatted(AddOn.XGBOOST_CUDA, AddOn.XGBOOST));
    }
    listAndDescribeInputs();
  }

  private static ClientConfig requireOptions(ClientConfig config) {
    Settings given = config.settings();
    if (given.has(Options.FRAMEWORK) && !given.has(Options.MODEL)) {
      throw new BadSettingException(
          "--framework needs a command. Give it last, as in -- python train.py.");
    }
    Option<String> model = given.has(Options.INIT_MODEL) ? Options.INIT_MODEL : Options.MODEL;
    return require(config, Command.SUBMIT, model, Options.INPUT_PATHS, Options.OUTPUT);
  }

  private ModelCard adoptInitial() throws IOException {
    Optional<String> given = settings().find(Options.MODEL);
    ModelCard card = adoptSavedModel(Options.INIT_MODEL);
    if (given.isPresent() && !given.get().equals(card.model())) {
      throw new BadSettingException(
          "--model is %s, but --init-model is a model of %s. Leave one of them out."
              .formatted(given.get(), card.model()));
    }
    return card;
  }

  /**
   * Warns of the options that this method has no use for, and fills in the model's own defaults.
   */
  private void applyModelDefaults(Option.Use method) {
    Settings modelsOwn = new Settings(Map.of());
    for (Option<?> option : Options.ALL) {
      if (settings().has(option) && option.servesTraining() && !option.serves(method)) {
        warnOfModel("has no use for " + option.flag() + ".");
      }
      String value = model.defaults().get(option.name());
      if (value != null) {
        modelsOwn = modelsOwn.with(option, value);
        // A model's default learning rate suits only its default optimizer. The optimizer is
        // settled by now, because it comes earlier in Options.ALL.
        if (!option.equals(Options.LEARNING_RATE)
            || get(Options.OPTIMIZER) == modelsOwn.get(Options.OPTIMIZER)) {
          setDefault(option, value);
        }
      }
    }
  }

  private void useOneServer() {
    if (get(Options.SERVERS) > 1) {
      warnOfModel("runs with one server, whatever --servers says.");
    }
    set(Options.SERVERS, "1");
  }

  /**
   * Lists the training and validation input, and returns their schema. For a table it adds a note
   * that tells the user each column's role, unless a saved model decided the roles.
   */
  private Schema listAndDescribeInputs() throws IOException {
    ReadOptions reading = readOptions(model.target(), List.of());
    Schema known = initial.map(ModelCard::schema).orElse(null);
    InputPlan plan = list(Options.INPUT_PATHS, JobFiles.INPUT_PLAN, reading, known, true);
    list(Options.VALIDATION, JobFiles.VALIDATION_PLAN, reading, plan.schema(), true);
    if (plan.schema().isTable() && initial.isEmpty()) {
      notes.add(plan.schema().describe());
      plan.unusedFolders().stream()
          .filter(key -> !get(Options.IGNORE).contains(key))
          .map("The folders' key %s is not a feature, unless --categorical names it."::formatted)
          .forEach(notes::add);
    }
    return plan.schema();
  }
}
