package io.weft.client.job;

import com.google.common.collect.Iterables;
import io.weft.client.cli.Arguments;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.client.folders.InputPaths;
import io.weft.client.folders.JobFolders;
import io.weft.client.staging.LocalizedFile;
import io.weft.client.staging.LocalizedFiles;
import io.weft.core.job.ContainerRuntime;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.storage.Content;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A job that has passed every check that needs no YARN, with all that must be staged for it.
 *
 * <p>There is a subclass for each kind of job: {@link TrainingJob}, {@link PredictionJob}, {@link
 * EvaluationJob} and {@link ProgramJob}. Its constructor refuses what that kind cannot run, fills
 * in the kind's defaults, and adds to the collections here. Checking reads the file systems but
 * changes nothing in them. Once {@link #check} has returned, the job does not change either.
 */
public abstract sealed class CheckedJob permits ModelJob, ProgramJob {
  /**
   * The key, in a folder's mark, of the hash of the shipped files and {@code --env}. A job that has
   * not yet succeeded may resume with a different hash.
   */
  public static final String SHIPPED = "The hash of the shipped files and --env";

  private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  final Consumer<String> warnings;

  /** The parts of the fingerprint that are not settings, such as the input's hash. */
  final Map<String, String> identity = new TreeMap<>();

  /** The names of the add-on jars that the job cannot run without. */
  final Set<String> requiredAddOns = new LinkedHashSet<>();

  /**
   * The names of the add-on jars that the job can do without, each with the warning to give if it
   * is missing.
   */
  final Map<String, String> optionalAddOns = new TreeMap<>();

  final List<LocalizedFile> savedModelFiles = new ArrayList<>();
  final List<LocalizedFile> streamedFiles = new ArrayList<>();
  final List<String> notes = new ArrayList<>();
  private final List<InputPaths> inputs = new ArrayList<>();
  private final Map<String, Content> plans = new TreeMap<>();
  private final JobFolders folders;
  private final LocalizedFiles shipped;
  private ClientConfig config;

  CheckedJob(ClientConfig config, JobFolders folders, Consumer<String> warnings)
      throws IOException {
    this.config = config.with(folders.applyTo(config.settings()));
    this.folders = folders;
    this.warnings = warnings;
    checkEnvironment();
    this.shipped = new LocalizedFiles(config);
    if (get(Options.WORKER_GPUS) > 0) {
      // CUDA's driver takes some hundred megabytes of the container's memory, and pinned buffers
      // take more.
      setDefault(Options.WORKER_MEMORY, "2g");
    }
  }

  /** Picks the job's kind, and checks the job. */
  public static CheckedJob check(
      Arguments arguments, ClientConfig config, Consumer<String> warnings) throws IOException {
    if (arguments.program().isPresent()) {
      return new ProgramJob(config, arguments.program().get(), warnings);
    }
    return switch (arguments.command()) {
      case PREDICT -> new PredictionJob(config, warnings);
      case EVALUATE -> new EvaluationJob(config, warnings);
      default -> new TrainingJob(config, warnings);
    };
  }

  /** What the master and the containers are told of the job's kind. */
  public abstract JobType type();

  /** The application's name in YARN, if {@code --name} is not given. */
  abstract String defaultName();

  /** The name of the folder, inside the output folder, that will hold the job's result. */
  public String resultName() {
    return JobFiles.MODEL;
  }

  /** The user's own command; empty if Weft runs the model itself. */
  public List<String> command() {
    return List.of();
  }

  public String name() {
    return settings().find(Options.NAME).orElse(defaultName());
  }

  public ClientConfig config() {
    return config;
  }

  /**
   * The job's settings, with the folders fully qualified and the defaults of the model or the
   * framework filled in.
   */
  public Settings settings() {
    return config.settings();
  }

  public JobFolders folders() {
    return folders;
  }

  /** The user's own files. */
  public LocalizedFiles shipped() {
    return shipped;
  }

  public List<LocalizedFile> savedModelFiles() {
    return savedModelFiles;
  }

  /** The files of saved models that the servers read where they lie. */
  public List<LocalizedFile> streamedFiles() {
    return streamedFiles;
  }

  /** The files that tell the tasks how the input is divided, by name. */
  public Map<String, Content> plans() {
    return plans;
  }

  /** What the user is told at submission. */
  public List<String> notes() {
    return notes;
  }

  /** Finds the add-on jars that go with the job, in the order of its class path. */
  public List<File> findAddOns(File weftJar) throws IOException {
    List<File> jars = new ArrayList<>();
    optionalAddOns.forEach(
        (name, warning) ->
            AddOn.find(name, weftJar).ifPresentOrElse(jars::add, () -> warnings.accept(warning)));
    requiredAddOns.forEach(name -> jars.add(AddOn.require(name, weftJar)));
    return jars;
  }

  /** Everything that it reads: its input, the files that it ships and any saved model. */
  public List<InputPaths> sources() {
    List<InputPaths> sources = new ArrayList<>(inputs);
    for (LocalizedFile file : Iterables.concat(shipped.files(), savedModelFiles, streamedFiles)) {
      sources.add(new InputPaths(file.flag(), List.of(file.source().getPath())));
    }
    return sources;
  }

  /**
   * The settings and input that identify this job. A checkpoint is this job's only if it has the
   * same fingerprint.
   */
  public Map<String, String> fingerprint() {
    Map<String, String> fingerprint = settings().fingerprint();
    if (!settings().has(Options.MODE)) {
      // Only a job that Weft trains gets a mode by default. Any other is recorded as it always was.
      fingerprint.put(Options.MODE.flag(), "async");
    }
    fingerprint.putAll(identity);
    return fingerprint;
  }

  /**
   * What the folders are marked with: the {@link #fingerprint}, plus the epochs and the shipped
   * files' hash, which may differ when the job resumes.
   */
  public Map<String, String> folderFingerprint() {
    Map<String, String> fingerprint = fingerprint();
    fingerprint.put(Options.EPOCHS.flag(), get(Options.EPOCHS).toString());
    if (!shipped.isEmpty()) {
      fingerprint.put(SHIPPED, shipped.hash());
    }
    return fingerprint;
  }

  /** A fingerprint that any release has stored, as this release would have written it. */
  public Map<String, String> upgrade(Map<String, String> stored) {
    return Settings.withNewerOptions(stored);
  }

  /** Refuses a command that lacks any of these options, and otherwise returns its configuration. */
  static ClientConfig require(ClientConfig config, Command command, Option<?>... options) {
    List<String> missing =
        Stream.of(options)
            .filter(
                option ->
                    config.settings().find(option).filter(v -> !List.of().equals(v)).isEmpty())
            .map(Option::flag)
            .toList();
    if (!missing.isEmpty()) {
      String verb = missing.size() == 1 ? "is" : "are";
      throw new BadSettingException(
          "%s %s required. See weft %s --help."
              .formatted(String.join(" and ", missing), verb, command.word()));
    }
    return config;
  }

  /** Records an input that has been listed, and the file in which the tasks get its plan. */
  final void addInput(InputPaths input, String fingerprint, String planFile, Content plan)
      throws IOException {
    folders.checkOutside(input);
    inputs.add(input);
    identity.put(input.flag(), fingerprint);
    // Each file that a container needs adds to the time that YARN takes to start it.
    if (!input.paths().isEmpty()) {
      plans.put(planFile, plan);
    }
  }

  final <T> T get(Option<T> option) {
    return settings().get(option);
  }

  final void update(Settings settings) {
    config = config.with(settings);
  }

  final void set(Option<?> option, String value) {
    update(settings().with(option, value));
  }

  final void setDefault(Option<?> option, String value) {
    if (!settings().has(option)) {
      set(option, value);
    }
  }

  private void checkEnvironment() {
    for (String name : settings().pairs(Options.ENV).keySet()) {
      if (!VARIABLE.matcher(name).matches()) {
        throw new BadSettingException(
            "--env \"%s\" is not a variable's name. Use letters, digits and _, with no digit first."
                .formatted(name));
      }
      if (name.equals("CUDA_VISIBLE_DEVICES")) {
        warnings.accept(
            "--env CUDA_VISIBLE_DEVICES has no effect: each task sees the devices that"
                + " --worker-gpus gets it.");
      }
    }
    // Called only for its check: it refuses a container runtime's variable whose value YARN's
    // launch script would change.
    ContainerRuntime.variablesOf(settings());
  }
}
