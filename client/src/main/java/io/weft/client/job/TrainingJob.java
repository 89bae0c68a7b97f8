package io.weft.client.job;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import io.weft.api.Table;
import io.weft.checkpoint.FolderOwner;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.client.cli.CommandException;
import io.weft.client.folders.JobFolders;
import io.weft.client.model.ModelFolder;
import io.weft.core.features.Column;
import io.weft.core.features.FeatureRules;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Features;
import io.weft.core.settings.Mode;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.training.TrainingMethod;
import io.weft.data.format.InputLayout;
import io.weft.data.format.ReadOptions;
import io.weft.data.plan.InputPlan;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Schema;
import io.weft.engine.model.ModelCard;
import io.weft.models.Model;
import java.io.File;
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
  private static final String PATIENCE = "3";
  private static final String MOST_EPOCHS = "50";
  private static final String PATIENCE_IN_ROUNDS = "20";
  private static final String MOST_ROUNDS = "1000";
  private static final String ROUNDS = "100";

  /** In LibSVM, whose width is not known yet, constraints are tried out on this many features. */
  private static final int MOST_CONSTRAINED = 10_000;

  private final Optional<InitialModel> start;
  private final Optional<ModelCard> initial;
  private final ModelTraits model;
  private boolean hasOwnBoostingParams;
  private FeatureRules rules = FeatureRules.NONE;

  TrainingJob(ClientConfig config, Consumer<String> warnings) throws IOException {
    super(requireOptions(config), JobFolders.withCheckpoints(config), warnings);
    boolean hasFeatures = settings().has(Options.FEATURES);
    Settings given = settings();
    update(FirstReleaseJobs.adopt(given, folders(), config.conf()));
    if (!hasFeatures && isFirstRelease()) {
      notes.add(
          "These folders hold a job of release 0.1.0, so it keeps that release's features and"
              + " defaults. --overwrite starts afresh with today's.");
    }
    setDefault(Options.MODE, "sync");
    if (get(Options.QUORUM) < 1 && get(Options.MODE) != Mode.SYNC) {
      throw new BadSettingException(
          "--quorum %s has no meaning in async mode. Leave one of them out."
              .formatted(get(Options.QUORUM)));
    }
    start = settings().has(Options.INIT_MODEL) ? Optional.of(adoptInitial()) : Optional.empty();
    initial = start.map(from -> from.saved().card());
    model = loadModel(initial);
    warnOfUnusedOptions(given);
    if (get(Options.PATIENCE) > 0 && get(Options.VALIDATION).isEmpty()) {
      throw new BadSettingException(
          "--patience needs rows to judge the epochs on. Give --validation.");
    }
    switch (model.method()) {
      case GRADIENT -> prepareGradient();
      case PASSES -> preparePasses();
      case BOOSTING -> prepareBoosting();
    }
  }

  @Override
  public JobType type() {
    return new JobType.Training(
        model.method(),
        model.target(),
        initial.map(ModelCard::encoding).orElse(null),
        rules,
        model.tables().stream().filter(Table::isSparse).mapToInt(Table::width).sum());
  }

  @Override
  public Map<String, String> upgrade(Map<String, String> stored) {
    return super.upgrade(FirstReleaseJobs.upgrade(stored));
  }

  @Override
  public List<File> findAddOns(File weftJar) throws IOException {
    List<File> jars = super.findAddOns(weftJar);
    if (hasOwnBoostingParams) {
      int features =
          rules.columns().isEmpty()
              ? MOST_CONSTRAINED
              : Iterables.getLast(Ints.asList(Column.firstFields(rules.columns())));
      BoostingParams.tryOut(AddOn.require(AddOn.XGBOOST, weftJar), settings(), features);
    }
    return jars;
  }

  @Override
  String defaultName() {
    return "weft " + get(Options.MODEL);
  }

  private void prepareGradient() throws IOException {
    boolean ownEpochs = settings().has(Options.EPOCHS) || isFirstRelease();
    if (!get(Options.VALIDATION).isEmpty()
        && leavesEpochsOpen(Map.of(Options.PATIENCE.flag(), PATIENCE))
        && !isFirstRelease()) {
      setDefault(Options.PATIENCE, PATIENCE);
    }
    // The epochs that a user's class asks for are also the most that it gets.
    if (get(Options.PATIENCE) > 0
        && (Model.isBuiltIn(get(Options.MODEL))
            || !model.defaults().containsKey(Options.EPOCHS.name()))) {
      setDefault(Options.EPOCHS, MOST_EPOCHS);
    }
    applyModelDefaults();
    if (get(Options.SERVERS) == 0) {
      throw new BadSettingException(
          "--servers is 0, and --model %s needs at least 1.".formatted(get(Options.MODEL)));
    }
    warnOfIdleGpus(model);
    InputLayout input = listAndDescribeInputs();
    if (!ownEpochs && get(Options.PATIENCE) == 0) {
      RareFeatures.epochs(get(Options.MODEL), input).ifPresent(fewer -> set(Options.EPOCHS, fewer));
    }
  }

  private void preparePasses() throws IOException {
    update(settings().without(Options.PATIENCE));
    applyModelDefaults();
    useOneServer();
    warnOfIdleGpus(model);
    // A model without a label is measured on its own rows, unless others are given.
    if (!model.target().hasLabel() && get(Options.VALIDATION).isEmpty()) {
      set(Options.VALIDATION, String.join(",", get(Options.INPUT_PATHS)));
    }
    List<String> texts =
        listAndDescribeInputs().schema().columns().stream()
            .filter(column -> !column.hasNumbers())
            .map(Column::name)
            .toList();
    if (!texts.isEmpty()) {
      throw CommandException.refused(
          "--model %s takes numbers only, and --input has text. Leave it out with --ignore %s, or if it spells numbers name it in --numeric."
              .formatted(get(Options.MODEL), String.join(",", texts)));
    }
  }

  private void prepareBoosting() throws IOException {
    hasOwnBoostingParams =
        !settings().pairs(Options.PARAM).equals(initial.map(ModelCard::params).orElse(Map.of()))
            && !isFirstRelease();
    if (!isFirstRelease()) {
      BoostingParams.check(settings());
      Map<String, String> slower =
          Maps.filterKeys(
              BoostingParams.withDefaults(settings(), model.target(), false).fingerprint(),
              flag ->
                  flag.startsWith(Options.PARAM.flag())
                      || flag.equals(Options.LEARNING_RATE.flag()));
      boolean ownRounds = !leavesEpochsOpen(slower);
      update(BoostingParams.withDefaults(settings(), model.target(), ownRounds));
      if (!get(Options.VALIDATION).isEmpty()
          && leavesEpochsOpen(Map.of(Options.PATIENCE.flag(), PATIENCE_IN_ROUNDS))
          && !BoostingParams.dropsTrees(settings())) {
        setDefault(Options.PATIENCE, PATIENCE_IN_ROUNDS);
      }
      setDefault(Options.EPOCHS, get(Options.PATIENCE) > 0 ? MOST_ROUNDS : ROUNDS);
    }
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

  /**
   * Whether the job gets the defaults that go with no {@code --epochs}. It also does if it goes on
   * from a job that had these defaults, for at least as many epochs.
   */
  private boolean leavesEpochsOpen(Map<String, String> defaults) throws IOException {
    if (!settings().has(Options.EPOCHS)) {
      return true;
    }
    return !get(Options.OVERWRITE)
        && folders().owners().values().stream()
            .map(FolderOwner::fingerprint)
            .anyMatch(
                earlier ->
                    earlier.entrySet().containsAll(defaults.entrySet())
                        && Integer.parseInt(earlier.getOrDefault(Options.EPOCHS.flag(), "0"))
                            <= get(Options.EPOCHS))
        && !folders().checkpointsAfter(0).isEmpty();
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

  private InitialModel adoptInitial() throws IOException {
    Optional<String> given = settings().find(Options.MODEL);
    ModelFolder saved = adoptSavedModel(Options.INIT_MODEL);
    ModelCard card = saved.card();
    if (given.isPresent() && !given.get().equals(card.model())) {
      throw new BadSettingException(
          "--model is %s, but --init-model is a model of %s. Leave one of them out."
              .formatted(given.get(), card.model()));
    }
    ship(saved, JobFiles.SAVED_MODEL, card.work() == TrainingMethod.GRADIENT);
    streamedFiles.addAll(saved.shipped(JobFiles.SAVED_MODEL, saved.state()));
    return new InitialModel(saved);
  }

  private boolean isFirstRelease() {
    return get(Options.FEATURES) == Features.FIRST_RELEASE;
  }

  private void warnOfUnusedOptions(Settings given) {
    Option.Use method = Option.Use.valueOf(model.method().name());
    boolean choosesFeatures = isFirstRelease() || new FeatureOptions(settings(), model).hasRecipe();
    for (Option<?> option : Options.ALL) {
      boolean isUsed =
          option.serves(method) && (choosesFeatures || !option.equals(Options.FEATURES));
      if (given.has(option) && option.servesTraining() && !isUsed) {
        warnOfModel("has no use for " + option.flag() + ".");
      }
    }
  }

  /** Fills in the model's own defaults. A job of release 0.1.0 has those that it recorded. */
  private void applyModelDefaults() {
    Settings modelsOwn = new Settings(Map.of());
    for (Option<?> option : isFirstRelease() ? List.<Option<?>>of() : Options.ALL) {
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
  private InputLayout listAndDescribeInputs() throws IOException {
    FeatureOptions features = new FeatureOptions(settings(), model);
    ReadOptions reading = readOptions(model.target(), List.of(), features.typing());
    Schema known = initial.map(ModelCard::schema).orElse(null);
    InputPlan plan = list(Options.INPUT_PATHS, JobFiles.INPUT_PLAN, reading, known, true);
    if (start.isPresent()) {
      start.get().checkKeepsFeatures(reading);
      warnOfLackingRoles(start.get().saved().card().schema(), plan.schema());
      plan = gainColumns(start.get(), plan, reading);
      notes.add(start.get().describe(plan.schema(), get(Options.OPTIMIZER)));
    }
    adoptGroup(plan.schema(), model.target());
    list(Options.VALIDATION, JobFiles.VALIDATION_PLAN, reading, plan.schema(), true);
    rules = features.rules(plan, initial);
    if (plan.schema().isTable() && initial.isEmpty()) {
      notes.addAll(ColumnNotes.of(plan, get(Options.IGNORE)));
    }
    return plan.layout();
  }

  /** The plan of the input with any new columns as features, if the model can take those. */
  private InputPlan gainColumns(InitialModel from, InputPlan plan, ReadOptions reading)
      throws IOException {
    List<String> names = from.newColumns(plan.layout(), reading);
    if (names.isEmpty()) {
      return plan;
    }
    if (!from.canGainColumns()) {
      notes.add(
          "--model %s cannot gain columns, so these are left out: %s."
              .formatted(get(Options.MODEL), InputExcerpt.names(names, 8)));
      return plan;
    }
    return list(
        Options.INPUT_PATHS,
        JobFiles.INPUT_PLAN,
        reading,
        from.withColumns(names, plan, reading, config().conf()),
        true);
  }
}
