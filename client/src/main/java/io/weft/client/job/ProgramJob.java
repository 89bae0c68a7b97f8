package io.weft.client.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.client.cli.CommandException;
import io.weft.client.folders.InputPaths;
import io.weft.client.folders.JobFolders;
import io.weft.client.staging.LocalizedFile;
import io.weft.core.HumanReadable;
import io.weft.core.Json;
import io.weft.core.framework.Framework;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.CheckpointWriters;
import io.weft.core.settings.InputFormat;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.data.file.BadInputException;
import io.weft.data.plan.RankShares;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A job that runs the user's own command. Its input is shared out among ranks, so it has no lanes.
 */
final class ProgramJob extends CheckedJob {
  private final List<String> command;
  private final Framework framework;

  ProgramJob(ClientConfig config, List<String> command, Consumer<String> warnings)
      throws IOException {
    super(
        require(config, Command.SUBMIT, Options.OUTPUT),
        JobFolders.withCheckpoints(config),
        warnings);
    this.command = command;
    this.framework = get(Options.FRAMEWORK);
    update(settings().without(Options.LANES));
    // Room for Python with a framework loaded, beside the agent.
    setDefault(Options.WORKER_MEMORY, "2g");
    if (framework.servers() != Framework.Servers.REQUIRED) {
      setDefault(Options.SERVERS, "0");
    }
    checkOptions();
    checkCommand();
    checkWrittenNames();
    listInput();
    // The shipped files are not part of the fingerprint, so that a job can resume with a corrected
    // script.
    identity.put("The command", Json.write(command));
    framework.addOn().ifPresent(requiredAddOns::add);
  }

  @Override
  public JobType type() {
    return new JobType.Program();
  }

  @Override
  String defaultName() {
    return "weft " + framework;
  }

  @Override
  public List<String> command() {
    return command;
  }

  /** A program's mark has the hash of its shipped files even if it ships none. */
  @Override
  public Map<String, String> folderFingerprint() {
    Map<String, String> fingerprint = super.folderFingerprint();
    fingerprint.put(SHIPPED, shipped().hash());
    return fingerprint;
  }

  /** Drops the 4,096 lanes that release 0.1.0 recorded for every program. */
  @Override
  public Map<String, String> upgrade(Map<String, String> stored) {
    return super.upgrade(Maps.filterKeys(stored, key -> !key.equals(Options.LANES.flag())));
  }

  private void listInput() throws IOException {
    InputPaths input = InputPaths.of(config(), Options.INPUT_PATHS);
    InputFormat format = settings().find(Options.FORMAT).orElse(null);

    int ranks = get(Options.WORKERS).max() * framework.ranksPerWorker(get(Options.WORKER_GPUS));
    try {
      RankShares shares =
          RankShares.list(config().conf(), input.paths(), format, !get(Options.NO_HEADER));
      int most = input.paths().isEmpty() ? ranks : shares.mostRanks(config().conf(), ranks);
      if (most < ranks) {
        throw CommandException.refused(
            "--input has %s for %s, and a rank with nothing to read would strand its peers. Lower --workers."
                .formatted(
                    HumanReadable.count(most, shares.whole() ? "file" : "line"),
                    HumanReadable.count(ranks, "rank")));
      }
      byte[] json = Json.write(shares).getBytes(UTF_8);
      String fingerprint =
          input.fingerprint(shares.files().size(), shares.bytes(), shares.fingerprint());
      addInput(input, fingerprint, JobFiles.SHARES, out -> out.write(json));
    } catch (BadInputException e) {
      throw input.refusal(e);
    }
  }

  private void checkOptions() {
    if (get(Options.SERVERS) > 0 && framework.servers() == Framework.Servers.NONE) {
      throw new BadSettingException(
          "--framework %s has no servers. Leave --servers out.".formatted(framework));
    }
    if (get(Options.SERVERS) == 0 && framework.servers() == Framework.Servers.REQUIRED) {
      throw new BadSettingException(
          "--servers is 0, and --framework %s needs at least 1.".formatted(framework));
    }
    if (!framework.isCollective() && get(Options.WORKERS).min() < get(Options.WORKERS).max()) {
      throw new BadSettingException(
          "The ranks of a plain program each have a fixed share of the work. Give --workers one"
              + " number, or name a --framework.");
    }
    if (settings().has(Options.MODEL)) {
      throw new BadSettingException("There is both a --model and a command after --. Keep one.");
    }
  }

  /**
   * A command that is neither on a PATH nor at an absolute path must be among the shipped files.
   */
  private void checkCommand() {
    if (command.isEmpty() || command.get(0).isBlank()) {
      throw new BadSettingException("No command follows --. Give one, as in -- python train.py.");
    }
    String path = command.get(0).replaceFirst("^(\\./)+", "");
    boolean isOutside = path.startsWith("/") || path.startsWith("../");
    if (command.get(0).contains("/") && !isOutside && !shipped().covers(path)) {
      throw CommandException.refused(
          "The command %s is in nothing that the job ships. Add it with --files, or its environment with --archives FILE#%s."
              .formatted(command.get(0), path.replaceFirst("/.*", "")));
    }
  }

  /**
   * Checks the files and folders that the program writes, and takes a closing slash off a folder.
   */
  private void checkWrittenNames() {
    for (Option<String> option : List.of(Options.CHECKPOINT_FOLDER, Options.TENSORBOARD)) {
      settings()
          .find(option)
          .ifPresent(name -> set(option, name.replaceAll("^(\\./)+|(?<=.)/+$", "")));
    }
    if (settings().has(Options.CHECKPOINT_FILE) && settings().has(Options.CHECKPOINT_FOLDER)) {
      throw new BadSettingException(
          "There is both a --checkpoint-file and a --checkpoint-folder. Keep one.");
    }
    for (Option<String> option :
        List.of(Options.CHECKPOINT_FILE, Options.CHECKPOINT_FOLDER, Options.TENSORBOARD)) {
      String name = settings().find(option).orElse(null);
      if (name == null) {
        continue;
      }
      LocalizedFile.checkAlias(option.flag(), name);
      if (shipped().isInTheWayOf(name)) {
        throw CommandException.refused(
            "%s %s is among the shipped files, which cannot be written. Use another name."
                .formatted(option.flag(), name));
      }
      if (!option.equals(Options.TENSORBOARD)
          && get(Options.CHECKPOINT_WRITERS) == CheckpointWriters.ALL) {
        throw new BadSettingException(
            "--checkpoint-writers all is for WEFT_CHECKPOINT_DIR. Leave it out beside %s."
                .formatted(option.flag()));
      }
    }
  }
}
