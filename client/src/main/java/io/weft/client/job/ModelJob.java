package io.weft.client.job;

import com.google.common.math.IntMath;
import com.google.common.primitives.Ints;
import io.weft.api.Target;
import io.weft.client.cli.ClientConfig;
import io.weft.client.folders.InputPaths;
import io.weft.client.folders.JobFolders;
import io.weft.client.model.ModelFolder;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.InputFormat;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.data.file.BadInputException;
import io.weft.data.format.ReadOptions;
import io.weft.data.plan.InputPlan;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Schema;
import io.weft.engine.boost.BoostedTrees;
import io.weft.engine.model.ModelCard;
import io.weft.models.Model;
import java.io.IOException;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What training, prediction and evaluation share: a model that Weft runs itself, on input that is
 * cut into lanes.
 */
abstract sealed class ModelJob extends CheckedJob permits TrainingJob, ScoringJob {
  private static final int DEFAULT_LANES = 16;
  private static final double LEAST_BUSY = 0.8;

  /** XGBoost's own names for what is {@code --epochs} here. */
  private static final List<String> ROUNDS =
      List.of("num_round", "num_boost_round", "n_estimators");

  ModelJob(ClientConfig config, JobFolders folders, Consumer<String> warnings) throws IOException {
    super(config, folders, warnings);
    set(Options.LANES, Integer.toString(chooseLanes()));
    warnOfIdleWorkers();
    if (settings().find(Options.FORMAT).equals(Optional.of(InputFormat.FILES))) {
      throw new BadSettingException("--format files is for your own program, given after --.");
    }
    for (Option<?> option : Options.ALL) {
      if (option.group() == Option.Group.PROGRAM && settings().has(option)) {
        throw new BadSettingException(
            "%s is for your own program. Give its command after --, or leave %1$s out."
                .formatted(option.flag()));
      }
    }
  }

  /** Opens the saved model that an option names, which becomes a part of the job's identity. */
  final ModelFolder openSavedModel(Option<String> option) throws IOException {
    ModelFolder saved = ModelFolder.open(config().conf(), option.flag(), config().path(option));
    identity.put(option.flag(), saved.card().sha256());
    return saved;
  }

  /**
   * The same, and sets {@code --model} to its name, and takes its parameters where the user gave
   * none.
   */
  final ModelFolder adoptSavedModel(Option<String> option) throws IOException {
    ModelFolder saved = openSavedModel(option);
    update(withModelOf(saved.card(), settings()));
    return saved;
  }

  static Settings withModelOf(ModelCard card, Settings given) {
    Settings settings = given.with(Options.MODEL, card.model());
    for (Map.Entry<String, String> param : card.params().entrySet()) {
      if (!given.pairs(Options.PARAM).containsKey(param.getKey())) {
        settings = settings.withPair(Options.PARAM, param.getKey(), param.getValue());
      }
    }
    return settings;
  }

  /**
   * Has every container get a saved model's card, in the folder that {@link JobFiles} calls {@code
   * name}. It gets the weights too, unless servers read those where they lie.
   */
  final void ship(ModelFolder saved, String name, boolean isServed) {
    savedModelFiles.addAll(saved.shipped(name, List.of(saved.cardFile())));
    (isServed ? streamedFiles : savedModelFiles).addAll(saved.shipped(name, saved.weights()));
  }

  /** Makes the model once here, so that a wrong class or parameter costs no container. */
  final ModelTraits loadModel(Optional<ModelCard> saved) throws IOException {
    if (get(Options.MODEL).equals(BoostedTrees.NAME)) {
      ROUNDS.forEach(this::takeAsEpochs);
    }
    return loadModel(settings(), saved);
  }

  /** The same for the model of other settings than the job's. */
  final ModelTraits loadModel(Settings model, Optional<ModelCard> saved) throws IOException {
    String name = model.get(Options.MODEL);
    if (name.equals(BoostedTrees.NAME)) {
      requiredAddOns.add(AddOn.XGBOOST);
    } else if (Model.needsBlas(name)) {
      requiredAddOns.add(AddOn.BLAS);
    }
    return ModelTraits.load(config().with(model), shipped().jars(), saved);
  }

  final void warnOfIdleGpus(ModelTraits model) {
    if (get(Options.WORKER_GPUS) > 0 && !model.usesGpu()) {
      warnOfModel("computes on the CPU, so the GPUs of --worker-gpus will stand idle.");
    } else if (Model.needsBlas(get(Options.MODEL))) {
      warnOfGpusBeyondOne();
    }
  }

  final void warnOfGpusBeyondOne() {
    int gpus = get(Options.WORKER_GPUS);
    if (gpus > 1) {
      warnOfModel(
          "uses one GPU in each worker, so %s of %s will stand idle. Give --worker-gpus 1, and more --workers."
              .formatted(gpus - 1, gpus));
    }
  }

  final void warnOfModel(String predicate) {
    warnings.accept("--model " + get(Options.MODEL) + " " + predicate);
  }

  /** The user's options for reading rows. {@code ids} are the columns to copy into predictions. */
  final ReadOptions readOptions(Target target, List<String> ids, ReadOptions.Typing typing) {
    return new ReadOptions(
        target,
        settings().find(Options.FORMAT).orElse(null),
        settings().find(Options.DELIMITER).orElse(null),
        !get(Options.NO_HEADER),
        settings().find(Options.LABEL).orElse(null),
        settings().find(Options.WEIGHT).orElse(null),
        get(Options.CATEGORICAL),
        get(Options.IGNORE),
        ids,
        typing);
  }

  /**
   * Lists the files that an option names, and records their plan.
   *
   * @param known the columns that the rows must have; null to infer them
   * @param labelled whether the rows must have the known label too
   */
  final InputPlan list(
      Option<List<String>> option,
      String planFile,
      ReadOptions reading,
      @Nullable Schema known,
      boolean labelled)
      throws IOException {
    InputPaths input = InputPaths.of(config(), option);
    int lanes = get(Options.LANES);
    try {
      InputPlan plan =
          InputPlan.list(config().conf(), input.paths(), lanes, reading, known, labelled);
      String fingerprint = input.fingerprint(plan.files().size(), plan.bytes(), plan.fingerprint());
      addInput(input, fingerprint, planFile, plan::write);
      return plan;
    } catch (BadInputException e) {
      throw input.refusal(e);
    }
  }

  /**
   * Takes {@code --group} from a saved model's columns, unless the user gave it. Refuses one that
   * LibSVM lacks.
   */
  final void adoptGroup(Schema schema, Target target) {
    if (schema.group() != null) {
      setDefault(Options.GROUP, schema.group());
    } else if (settings().has(Options.GROUP) && !get(Options.GROUP).equals("qid")) {
      throw new BadSettingException("LibSVM has no columns, so --group must be qid.");
    }
    if (settings().has(Options.GROUP)
        && target != Target.BINARY
        && Model.isBuiltIn(get(Options.MODEL))) {
      warnOfModel("has no use for --group, which is for two classes.");
    }
  }

  /** Warns if the input lacks a saved model's weight or group. */
  final void warnOfLackingRoles(Schema saved, Schema input) {
    if (saved.weight() != null && input.weight() == null) {
      warnings.accept(
          "--input lacks the model's --weight column %s, so every row counts the same."
              .formatted(InputExcerpt.name(saved.weight())));
    }
    if (saved.group() != null && input.group() == null) {
      warnings.accept(
          "--input lacks the model's --group column %s, so its rows have no groups."
              .formatted(InputExcerpt.name(saved.group())));
    }
  }

  private void takeAsEpochs(String param) {
    String rounds = settings().pairs(Options.PARAM).get(param);
    if (rounds != null) {
      if (settings().has(Options.EPOCHS)) {
        throw new BadSettingException(
            "The rounds are given twice, once as --param %s. Keep --epochs alone."
                .formatted(param));
      }
      update(settings().withoutPair(Options.PARAM, param).with(Options.EPOCHS, rounds));
    }
  }

  /** Every step waits for the workers that have the most lanes. */
  private void warnOfIdleWorkers() {
    int lanes = get(Options.LANES);
    int workers = get(Options.WORKERS).max();
    int most = IntMath.divide(lanes, workers, RoundingMode.CEILING);
    double busy = lanes / (double) (most * workers);
    if (busy < LEAST_BUSY) {
      int fewer = IntMath.divide(lanes, most, RoundingMode.CEILING);
      int more = IntMath.divide(lanes, most - 1, RoundingMode.CEILING);
      warnings.accept(
          "%s workers divide the %s lanes unevenly, and are busy %s%% of the time. %s%s would be faster."
              .formatted(
                  workers,
                  lanes,
                  Math.round(100 * busy),
                  fewer < workers ? "--workers " + fewer + " would be as fast, and " : "--workers ",
                  more));
    }
  }

  /**
   * The number of lanes. Without {@code --lanes}, a job that resumes keeps the number of the
   * earlier job in its folders.
   */
  private int chooseLanes() throws IOException {
    int workers = get(Options.WORKERS).max();
    Optional<Integer> given = settings().find(Options.LANES);
    Optional<Integer> earlier =
        given.isPresent() || get(Options.OVERWRITE)
            ? Optional.empty()
            : folders().owners().values().stream()
                .map(owner -> owner.fingerprint().getOrDefault(Options.LANES.flag(), ""))
                .flatMap(text -> Stream.ofNullable(Ints.tryParse(text)))
                .findFirst();
    int lanes = given.or(() -> earlier).orElse(Math.max(DEFAULT_LANES, workers));
    if (workers > lanes) {
      throw new BadSettingException(
          given.isPresent()
              ? "--workers goes up to %d, but --lanes is %d, and each worker needs a lane. Raise --lanes or lower --workers."
                  .formatted(workers, lanes)
              : "--workers goes up to %d, but the earlier job in these folders has %d lanes, and each worker needs a lane. Lower --workers, or start afresh with --overwrite."
                  .formatted(workers, lanes));
    }
    return lanes;
  }
}
