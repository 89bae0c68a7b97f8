package io.weft.client.job;

import io.weft.api.Target;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.CommandException;
import io.weft.client.folders.InputPaths;
import io.weft.client.staging.LocalizedFile;
import io.weft.client.staging.LocalizedFiles;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.InputFormat;
import io.weft.core.settings.Mode;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.storage.Content;
import io.weft.core.training.TrainingMethod;
import io.weft.data.file.BadInputException;
import io.weft.data.format.ReadOptions;
import io.weft.data.plan.InputPlan;
import io.weft.data.schema.Schema;
import io.weft.engine.boost.BoostedTrees;
import io.weft.models.Model;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A job that trains or predicts with a model that Weft runs itself. */
record BuiltIn(
    Settings settings,
    JobType jobType,
    Listed input,
    Listed validation,
    Optional<SavedModelFiles> earlier)
    implements JobKind {
  /** An input, with its files and how they are read. */
  record Listed(InputPaths paths, InputPlan plan) {
    String fingerprint() {
      return paths.fingerprint(plan.fileCount(), plan.bytes(), plan.fingerprint());
    }
  }

  static BuiltIn check(
      boolean predicts,
      ClientConfig given,
      LocalizedFiles shipped,
      int lanes,
      Consumer<String> warnings)
      throws IOException {
    checkOptions(given.settings());
    Option<String> source = predicts ? Options.MODEL_DIR : Options.INIT_MODEL;
    Optional<SavedModelFiles> earlier =
        given.settings().has(source)
            ? Optional.of(SavedModelFiles.find(given, source))
            : Optional.empty();
    earlier.ifPresent(saved -> checkEarlier(saved, predicts, given.settings()));
    Settings named =
        ModelDefaults.withRoundsAsEpochs(
            earlier.map(saved -> saved.applyTo(given.settings())).orElse(given.settings()));
    ModelCheck model = ModelCheck.run(given, named, shipped, earlier);
    Settings settings = predicts ? named : ModelDefaults.forTraining(named, model, warnings);

    JobType jobType =
        predicts
            ? new JobType.Prediction()
            : new JobType.Training(
                model.work(),
                model.target(),
                earlier.map(saved -> saved.card().encoding()).orElse(null));
    warnOfIdleGpus(settings, model, jobType.work(), warnings);
    ClientConfig config = given.with(settings);
    Listed input =
        list(
            config,
            Options.INPUT_PATHS,
            lanes,
            jobType,
            model.target(),
            earlier.map(saved -> saved.card().schema()));
    return new BuiltIn(
        settings,
        jobType,
        input,
        list(
            config,
            Options.VALIDATION,
            lanes,
            jobType,
            model.target(),
            Optional.of(input.plan().schema())),
        earlier);
  }

  @Override
  public String title() {
    return (jobType.work() == TrainingMethod.PREDICTION ? "predict " : "")
        + settings.get(Options.MODEL);
  }

  @Override
  public Map<String, String> fingerprint() {
    Map<String, String> print = new TreeMap<>();
    Stream.of(input, validation)
        .forEach(listed -> print.put(listed.paths().flag(), listed.fingerprint()));
    earlier.ifPresent(saved -> print.put(saved.flag(), saved.card().sha256()));
    return print;
  }

  @Override
  public List<InputPaths> inputs() {
    return List.of(input.paths(), validation.paths());
  }

  @Override
  public Map<String, Content> plans() {
    return Map.of(
        JobFiles.INPUT_PLAN,
        input.plan()::write,
        JobFiles.VALIDATION_PLAN,
        validation.plan()::write);
  }

  @Override
  public Optional<String> addOn() {
    String model = settings.get(Options.MODEL);
    return model.equals(BoostedTrees.NAME)
        ? Optional.of(AddOn.XGBOOST)
        : Optional.of(AddOn.BLAS).filter(blas -> Model.needsBlas(model));
  }

  @Override
  public List<LocalizedFile> parcels() {
    return earlier.map(SavedModelFiles::parcels).orElse(List.of());
  }

  @Override
  public List<String> notes() {
    if (!input.plan().schema().isTable() || earlier.isPresent()) {
      return List.of();
    }
    return Stream.concat(
            Stream.of(input.plan().schema().describe()),
            input.plan().unusedFolders().stream()
                .filter(key -> !settings.get(Options.IGNORE).contains(key))
                .map(
                    "The folders' key %s is not a feature, unless --categorical names it."
                        ::formatted))
        .toList();
  }

  /** Whether boosting can use them depends on its {@link AddOn}. */
  private static void warnOfIdleGpus(
      Settings settings, ModelCheck model, TrainingMethod work, Consumer<String> warnings) {
    int gpus = settings.get(Options.WORKER_GPUS);
    String name = settings.get(Options.MODEL);
    if (gpus > 0 && !model.usesGpu() && work != TrainingMethod.BOOSTING) {
      warnings.accept(
          "--model %s computes on the CPU, so the GPUs of --worker-gpus will stand idle."
              .formatted(name));
    } else if (gpus > 1 && (Model.needsBlas(name) || work == TrainingMethod.BOOSTING)) {
      warnings.accept(
          "--model %s uses one GPU in each worker, so %s of %s will stand idle. Give --worker-gpus 1, and more --workers."
              .formatted(name, gpus - 1, gpus));
    }
  }

  private static void checkOptions(Settings settings) {
    if (settings.get(Options.QUORUM) < 1 && settings.get(Options.MODE) != Mode.SYNC) {
      throw new BadSettingException(
          "--quorum %s has no meaning in async mode. Add --mode sync, or leave --quorum out."
              .formatted(settings.get(Options.QUORUM)));
    }
    if (settings.find(Options.FORMAT).equals(Optional.of(InputFormat.FILES))) {
      throw new BadSettingException("--format files is for your own program, given after --.");
    }
    Options.ALL.stream()
        .filter(option -> option.group() == Option.Group.PROGRAM && settings.has(option))
        .findFirst()
        .ifPresent(
            option -> {
              throw new BadSettingException(
                  "%s is for your own program. Give its command after --, or leave %s out."
                      .formatted(option.flag(), option.flag()));
            });
  }

  private static void checkEarlier(SavedModelFiles saved, boolean predicts, Settings settings) {
    if (predicts) {
      saved.checkFits(settings.get(Options.WORKER_MEMORY));
    } else if (!settings
        .find(Options.MODEL)
        .orElse(saved.card().model())
        .equals(saved.card().model())) {
      throw new BadSettingException(
          "--model is %s, but --init-model is a model of %s. Leave one of them out."
              .formatted(settings.get(Options.MODEL), saved.card().model()));
    }
  }

  /** {@code known} is the schema that the rows must have; without one it is inferred. */
  private static Listed list(
      ClientConfig config,
      Option<List<String>> option,
      int lanes,
      JobType jobType,
      Target target,
      Optional<Schema> known)
      throws IOException {
    Settings settings = config.settings();
    InputPaths paths = InputPaths.of(config, option);
    ReadOptions reading =
        new ReadOptions(
            target,
            settings.find(Options.FORMAT).orElse(null),
            settings.find(Options.DELIMITER).orElse(null),
            !settings.get(Options.NO_HEADER),
            settings.find(Options.LABEL).orElse(null),
            settings.find(Options.WEIGHT).orElse(null),
            settings.get(Options.CATEGORICAL),
            settings.get(Options.IGNORE),
            jobType.work() == TrainingMethod.PREDICTION ? settings.get(Options.ID) : List.of());
    InputPlan plan;
    try {
      plan =
          known.isPresent()
              ? InputPlan.listAs(
                  config.conf(),
                  paths.paths(),
                  lanes,
                  reading,
                  known.get(),
                  jobType.work() != TrainingMethod.PREDICTION)
              : InputPlan.list(config.conf(), paths.paths(), lanes, reading);
    } catch (BadInputException e) {
      throw paths.refusal(e);
    }
    List<String> texts =
        plan.schema().columns().stream()
            .filter(Schema.Column::categorical)
            .map(Schema.Column::name)
            .toList();
    if (jobType.work() == TrainingMethod.PASSES && !texts.isEmpty()) {
      throw CommandException.refused(
          "--model %s takes numbers only, and %s has text. Leave it out with --ignore %s."
              .formatted(settings.get(Options.MODEL), option.flag(), String.join(",", texts)));
    }
    return new Listed(paths, plan);
  }
}
