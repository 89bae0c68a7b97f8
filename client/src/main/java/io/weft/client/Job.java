package io.weft.client;

import com.google.common.primitives.Ints;
import io.weft.core.control.Recipe;
import io.weft.core.control.Work;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Mode;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/**
 * A job that has passed every check that needs no YARN.
 *
 * @param settings with the folders fully qualified and {@code --lanes} set
 */
record Job(
    Invocation invocation,
    Settings settings,
    Recipe recipe,
    JobFolders folders,
    Input input,
    Input validation,
    Shipment shipment,
    Optional<EarlierModel> earlier) {
  private static final int USUAL_LANES = 16;
  private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  /** Reads the file systems, and changes nothing. */
  static Job check(Command command, Invocation typed, Consumer<String> warnings)
      throws IOException {
    boolean predicts = command == Command.PREDICT;
    Option<String> source = predicts ? Options.MODEL_DIR : Options.INIT_MODEL;
    checkOptions(command, typed.settings());
    Optional<EarlierModel> earlier =
        typed.settings().has(source)
            ? Optional.of(EarlierModel.find(typed, source))
            : Optional.empty();
    earlier.ifPresent(saved -> checkEarlier(saved, predicts, typed.settings()));
    Settings named =
        Tailoring.withRoundsAsEpochs(
            earlier.map(saved -> saved.applyTo(typed.settings())).orElse(typed.settings()));
    Shipment shipment = Shipment.of(typed);
    ModelCheck model = ModelCheck.run(typed, named, shipment, earlier);
    Settings settings =
        predicts ? Tailoring.forPrediction(named) : Tailoring.forTraining(named, model, warnings);
    if (settings.get(Options.WORKER_GPUS) > 0 && !model.usesGpu()) {
      warnings.accept(
          "--model %s computes on the CPU, so the GPUs of --worker-gpus will stand idle."
              .formatted(settings.get(Options.MODEL)));
    }
    Recipe recipe =
        new Recipe(
            predicts ? Work.PREDICTION : model.work(),
            model.target(),
            earlier.map(saved -> saved.card().encoding()).orElse(null));
    Invocation invocation = new Invocation(settings, typed.jobConf(), typed.conf());
    JobFolders folders = JobFolders.of(invocation);
    earlier.ifPresent(folders::checkApart);
    int lanes = lanes(settings, folders);
    Input input =
        Input.list(
            invocation,
            Options.INPUT_PATHS,
            lanes,
            recipe,
            earlier.map(saved -> saved.card().schema()));
    Input validation =
        Input.list(
            invocation, Options.VALIDATION, lanes, recipe, Optional.of(input.plan().schema()));
    folders.checkOutside(input);
    folders.checkOutside(validation);
    Settings complete =
        settings
            .with(Options.OUTPUT, folders.output().toString())
            .with(Options.CHECKPOINT_DIR, folders.checkpoints().toString())
            .with(Options.LANES, Integer.toString(lanes));
    return new Job(invocation, complete, recipe, folders, input, validation, shipment, earlier);
  }

  /** The user's files, and any saved model's. */
  List<Parcel> parcels() {
    return Stream.concat(
            shipment.parcels().stream(),
            earlier.stream().flatMap(saved -> saved.parcels().stream()))
        .toList();
  }

  Configuration conf() {
    return invocation.conf();
  }

  /** What a checkpoint must agree on to be this job's. */
  Map<String, String> fingerprint() {
    Map<String, String> print = new TreeMap<>(settings.fingerprint());
    print.put(Options.INPUT_PATHS.flag(), input.fingerprint());
    print.put(Options.VALIDATION.flag(), validation.fingerprint());
    earlier.ifPresent(saved -> print.put(saved.flag(), saved.card().sha256()));
    return print;
  }

  /** What the folders are marked with. */
  Map<String, String> folderFingerprint() {
    Map<String, String> print = new TreeMap<>(fingerprint());
    print.put(Options.EPOCHS.flag(), settings.get(Options.EPOCHS).toString());
    return print;
  }

  private static void checkEarlier(EarlierModel saved, boolean predicts, Settings settings) {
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

  private static void checkOptions(Command command, Settings settings) {
    Option<String> model =
        command == Command.PREDICT
            ? Options.MODEL_DIR
            : settings.has(Options.INIT_MODEL) ? Options.INIT_MODEL : Options.MODEL;
    List<String> missing =
        Stream.<Option<?>>of(model, Options.INPUT_PATHS, Options.OUTPUT)
            .filter(option -> settings.find(option).filter(v -> !List.of().equals(v)).isEmpty())
            .map(Option::flag)
            .toList();
    if (!missing.isEmpty()) {
      throw new BadSettingException(
          "%s %s required. See weft %s --help."
              .formatted(
                  String.join(" and ", missing),
                  missing.size() == 1 ? "is" : "are",
                  command.word()));
    }
    if (settings.get(Options.QUORUM) < 1 && settings.get(Options.MODE) != Mode.SYNC) {
      throw new BadSettingException(
          "--quorum %s has no meaning in async mode. Add --mode sync, or leave --quorum out."
              .formatted(settings.get(Options.QUORUM)));
    }
    for (String name : settings.pairs(Options.ENV).keySet()) {
      if (!VARIABLE.matcher(name).matches()) {
        throw new BadSettingException(
            "--env \"%s\" is not a variable's name. Use letters, digits and _, with no digit first."
                .formatted(name));
      }
    }
  }

  private static int lanes(Settings settings, JobFolders folders) throws IOException {
    int workers = settings.get(Options.WORKERS).max();
    Optional<Integer> given = settings.find(Options.LANES);
    Optional<Integer> earlier =
        given.isPresent() || settings.get(Options.OVERWRITE)
            ? Optional.empty()
            : folders.owners().values().stream()
                .map(owner -> owner.fingerprint().getOrDefault(Options.LANES.flag(), ""))
                .flatMap(text -> Stream.ofNullable(Ints.tryParse(text)))
                .findFirst();
    int lanes = given.or(() -> earlier).orElse(Math.max(USUAL_LANES, workers));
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
