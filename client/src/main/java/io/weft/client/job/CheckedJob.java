package io.weft.client.job;

import com.google.common.primitives.Ints;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.client.folders.InputPaths;
import io.weft.client.folders.JobFolders;
import io.weft.client.staging.LocalizedFile;
import io.weft.client.staging.LocalizedFiles;
import io.weft.core.job.ContainerRuntime;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.training.TrainingMethod;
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
public record CheckedJob(
    ClientConfig config,
    Settings settings,
    JobFolders folders,
    JobKind kind,
    LocalizedFiles shipped) {
  /**
   * The name of the shipment's hash in a folder's mark. It may change until the job has succeeded.
   */
  public static final String SHIPPED = "The hash of the shipped files and --env";

  private static final int USUAL_LANES = 16;
  private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  /** Reads the file systems, and changes nothing. {@code program} is what follows {@code --}. */
  public static CheckedJob check(
      Command command,
      ClientConfig typed,
      Optional<List<String>> program,
      Consumer<String> warnings)
      throws IOException {
    checkOptions(command, typed.settings(), program.isPresent());
    boolean predicts = command == Command.PREDICT;
    Settings asked =
        ModelDefaults.withRoomForGpus(
            predicts ? ModelDefaults.forPrediction(typed.settings()) : typed.settings());
    if (asked.pairs(Options.ENV).containsKey("CUDA_VISIBLE_DEVICES")) {
      warnings.accept(
          "--env CUDA_VISIBLE_DEVICES has no effect: each task sees the devices that --worker-gpus"
              + " gets it.");
    }
    LocalizedFiles shipped = LocalizedFiles.of(typed);
    JobFolders folders = JobFolders.of(typed.with(asked), predicts);
    // A program has no lanes, so they set no bound on its size.
    int lanes = program.isPresent() ? Options.MAX_LANES : lanes(asked, folders);
    ClientConfig placed =
        typed.with(
            asked
                .with(Options.OUTPUT, folders.output().toString())
                .with(Options.CHECKPOINT_DIR, folders.checkpoints().toString())
                .with(Options.LANES, Integer.toString(lanes)));
    JobKind kind =
        program.isPresent()
            ? ProgramJob.check(placed, program.get(), shipped)
            : BuiltIn.check(predicts, placed, shipped, lanes, warnings);
    for (InputPaths input : kind.inputs()) {
      folders.checkOutside(input);
    }
    return new CheckedJob(placed.with(kind.settings()), kind.settings(), folders, kind, shipped);
  }

  /** The application's, in YARN. */
  public String name() {
    return settings.find(Options.NAME).orElse("weft " + kind.title());
  }

  /** The user's files, and any saved model's. */
  public List<LocalizedFile> parcels() {
    return Stream.concat(shipped.parcels().stream(), kind.parcels().stream()).toList();
  }

  public Configuration conf() {
    return config.conf();
  }

  /** What a checkpoint must agree on to be this job's. */
  public Map<String, String> fingerprint() {
    Map<String, String> print = new TreeMap<>(settings.fingerprint());
    print.putAll(kind.fingerprint());
    return print;
  }

  /** What the folders are marked with. */
  public Map<String, String> folderFingerprint() {
    Map<String, String> print = new TreeMap<>(fingerprint());
    print.put(Options.EPOCHS.flag(), settings.get(Options.EPOCHS).toString());
    if (kind instanceof ProgramJob || !shipped.isEmpty()) {
      print.put(SHIPPED, shipped.hash());
    }
    return print;
  }

  /** The folder that its result will be, in the output folder. */
  public String productName() {
    return kind.jobType().work() == TrainingMethod.PREDICTION
        ? JobFiles.PREDICTIONS
        : JobFiles.MODEL;
  }

  /** Everything that it reads: its input, the files that it ships and any saved model. */
  public List<InputPaths> sources() {
    return Stream.concat(
            kind.inputs().stream(),
            parcels().stream()
                .map(
                    localized ->
                        new InputPaths(localized.flag(), List.of(localized.source().getPath()))))
        .toList();
  }

  private static void checkOptions(Command command, Settings settings, boolean hasProgram) {
    if (!hasProgram && settings.has(Options.FRAMEWORK) && !settings.has(Options.MODEL)) {
      throw new BadSettingException(
          "--framework needs a command. Give it last, as in -- python train.py.");
    }
    Option<String> model =
        command == Command.PREDICT
            ? Options.MODEL_DIR
            : settings.has(Options.INIT_MODEL) ? Options.INIT_MODEL : Options.MODEL;
    List<String> missing =
        (hasProgram
                ? Stream.<Option<?>>of(Options.OUTPUT)
                : Stream.<Option<?>>of(model, Options.INPUT_PATHS, Options.OUTPUT))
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
    for (String name : settings.pairs(Options.ENV).keySet()) {
      if (!VARIABLE.matcher(name).matches()) {
        throw new BadSettingException(
            "--env \"%s\" is not a variable's name. Use letters, digits and _, with no digit first."
                .formatted(name));
      }
    }
    ContainerRuntime.variablesOf(settings);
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
