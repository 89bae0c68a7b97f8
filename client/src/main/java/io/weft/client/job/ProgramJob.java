package io.weft.client.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.CommandException;
import io.weft.client.folders.InputPaths;
import io.weft.client.staging.LocalizedFileCheck;
import io.weft.client.staging.LocalizedFiles;
import io.weft.core.HumanReadable;
import io.weft.core.Json;
import io.weft.core.framework.Framework;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.CheckpointWriters;
import io.weft.core.settings.InputFormat;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.storage.Content;
import io.weft.data.file.BadInputException;
import io.weft.data.plan.RankShares;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A job that runs the user's own command. */
record ProgramJob(Settings settings, List<String> command, InputPaths input, RankShares shares)
    implements JobKind {

  /** Room for Python with a framework loaded, beside the agent. */
  private static final String USUAL_MEMORY = "2g";

  static ProgramJob check(ClientConfig given, List<String> command, LocalizedFiles shipped)
      throws IOException {
    Settings settings = withDefaults(given.settings());
    checkOptions(settings);
    checkCommand(command, shipped);
    settings.find(Options.CHECKPOINT_FILE).ifPresent(name -> checkFile(name, settings, shipped));
    InputPaths input = InputPaths.of(given, Options.INPUT_PATHS);
    try {
      InputFormat format = settings.find(Options.FORMAT).orElse(null);
      RankShares shares =
          RankShares.list(given.conf(), input.paths(), format, !settings.get(Options.NO_HEADER));
      int perWorker =
          settings.get(Options.FRAMEWORK).ranksPerWorker(settings.get(Options.WORKER_GPUS));
      int ranks = settings.get(Options.WORKERS).max() * perWorker;
      int most = input.paths().isEmpty() ? ranks : shares.mostRanks(given.conf(), ranks);
      if (most < ranks) {
        throw CommandException.refused(
            "--input has %s for %s, and a rank with nothing to read would strand its peers. Lower --workers."
                .formatted(
                    HumanReadable.count(most, shares.whole() ? "file" : "line"),
                    HumanReadable.count(ranks, "rank")));
      }
      return new ProgramJob(settings, command, input, shares);
    } catch (BadInputException e) {
      throw input.refusal(e);
    }
  }

  @Override
  public JobType jobType() {
    return new JobType.Program();
  }

  @Override
  public String title() {
    return settings.get(Options.FRAMEWORK).toString();
  }

  /**
   * The shipped files are left out, so that a job can go on from its checkpoint with a mended
   * script.
   */
  @Override
  public Map<String, String> fingerprint() {
    return Map.of(
        "The command",
        Json.write(command),
        input.flag(),
        input.fingerprint(shares.files().size(), shares.bytes(), shares.fingerprint()));
  }

  @Override
  public List<InputPaths> inputs() {
    return List.of(input);
  }

  @Override
  public Map<String, Content> plans() {
    return Map.of(JobFiles.SHARES, out -> out.write(Json.write(shares).getBytes(UTF_8)));
  }

  @Override
  public Optional<String> addOn() {
    return settings.get(Options.FRAMEWORK).addOn();
  }

  private static Settings withDefaults(Settings given) {
    Settings settings =
        given.has(Options.WORKER_MEMORY) ? given : given.with(Options.WORKER_MEMORY, USUAL_MEMORY);
    return given.has(Options.SERVERS)
            || given.get(Options.FRAMEWORK).servers() == Framework.Servers.REQUIRED
        ? settings
        : settings.with(Options.SERVERS, "0");
  }

  private static void checkOptions(Settings settings) {
    Framework framework = settings.get(Options.FRAMEWORK);

    if (settings.get(Options.SERVERS) > 0 && framework.servers() == Framework.Servers.NONE) {
      throw new BadSettingException(
          "--framework %s has no servers. Leave --servers out.".formatted(framework));
    }
    if (settings.get(Options.SERVERS) == 0 && framework.servers() == Framework.Servers.REQUIRED) {
      throw new BadSettingException(
          "--servers is 0, and --framework %s needs at least 1.".formatted(framework));
    }
    if (!framework.isCollective()
        && settings.get(Options.WORKERS).min() < settings.get(Options.WORKERS).max()) {
      throw new BadSettingException(
          "The ranks of a plain program each have a fixed share of the work. Give --workers one"
              + " number, or name a --framework.");
    }
    if (settings.has(Options.MODEL)) {
      throw new BadSettingException("There is both a --model and a command after --. Keep one.");
    }
  }

  /** What is not on a PATH or at an absolute path can only have been shipped. */
  private static void checkCommand(List<String> command, LocalizedFiles shipped) {
    if (command.isEmpty() || command.get(0).isBlank()) {
      throw new BadSettingException("No command follows --. Give one, as in -- python train.py.");
    }
    String first = command.get(0).replaceFirst("^(\\./)+", "");
    if (command.get(0).contains("/")
        && !first.startsWith("/")
        && !first.startsWith("../")
        && !shipped.covers(first)) {
      throw CommandException.refused(
          "The command %s is in nothing that the job ships. Add it with --files, or its environment with --archives FILE#%s."
              .formatted(command.get(0), first.replaceFirst("/.*", "")));
    }
  }

  private static void checkFile(String name, Settings settings, LocalizedFiles shipped) {
    LocalizedFileCheck.checkAlias(Options.CHECKPOINT_FILE.flag(), name);
    if (shipped.covers(name)) {
      throw CommandException.refused(
          "--checkpoint-file %s is among the shipped files, which cannot be written. Use another name."
              .formatted(name));
    }
    if (settings.get(Options.CHECKPOINT_WRITERS) == CheckpointWriters.ALL) {
      throw new BadSettingException(
          "--checkpoint-file is rank 0's. Leave --checkpoint-writers all out.");
    }
  }
}
