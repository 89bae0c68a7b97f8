package io.weft.client;

import io.weft.checkpoint.Checkpoint;
import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.Folders;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ErrorMessages;
import io.weft.client.cli.ExitCode;
import io.weft.client.cli.SpellingSuggestions;
import io.weft.client.cli.Terminal;
import io.weft.client.folders.JobFolders;
import io.weft.client.follow.StatusText;
import io.weft.core.HumanReadable;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.storage.StoredFile;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.Path;

/** {@code checkpoints list} and {@code checkpoints verify}. For one thread. */
final class CheckpointCommands {
  private final ClientConfig config;
  private final CheckpointStore store;
  private final Terminal terminal;

  /**
   * The checkpoints already read. A base is in the chain of every increment on it, but is read only
   * once.
   */
  private final Set<Path> verified = new HashSet<>();

  private final Map<Path, DamagedCheckpointException> damaged = new HashMap<>();

  CheckpointCommands(ClientConfig config, Terminal terminal) {
    this.config = config;
    this.store = new CheckpointStore(config.conf());
    this.terminal = terminal;
  }

  ExitCode run(String action, String folder) throws IOException {
    boolean verify = action.equals("verify");
    if (!verify && !action.equals("list")) {
      throw CommandException.refused(
          "Unknown command checkpoints %s. Did you mean checkpoints %s?"
              .formatted(action, SpellingSuggestions.nearest(action, List.of("list", "verify"))));
    }
    Path dir = folderOf(config.qualify("The folder", folder));
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("STEP", "WRITTEN", "KIND", "SIZE", verify ? "STATE" : "MANIFEST", "PATH"));
    boolean intact = true;

    for (Path path : store.list(dir)) {
      try {
        List<Checkpoint> chain = store.chain(path);
        for (Checkpoint link : chain) {
          if (verify) {
            verifyOnce(link);
          }
        }
        rows.add(row(chain.get(chain.size() - 1)));
      } catch (DamagedCheckpointException e) {
        // A checkpoint that has vanished is not damaged: a running job removes its oldest ones.
        if (path.getFileSystem(config.conf()).exists(path)) {
          intact = false;
          terminal.say(ErrorMessages.of(e));
          rows.add(List.of("-", "-", "-", "-", "DAMAGED", path.toString()));
        }
      }
    }
    if (rows.size() == 1) {
      intact = false;
      terminal.say(
          "There is no checkpoint in %s. Name a job's --output or its --checkpoint-dir."
              .formatted(dir));
    } else {
      terminal.result(StatusText.table(rows));
    }
    return verify && !intact ? ExitCode.FAILED : ExitCode.SUCCEEDED;
  }

  /**
   * The folder to list: the given one or, if that has no checkpoints and is a job's output folder,
   * that job's default checkpoint folder.
   */
  private Path folderOf(Path given) throws IOException {
    if (given.isRoot() || !store.list(given).isEmpty()) {
      return given;
    }
    Path usual =
        JobFolders.defaultCheckpoints(config.conf(), Folders.resolve(config.conf(), given));
    return store.list(usual).isEmpty() ? given : usual;
  }

  private void verifyOnce(Checkpoint link) throws IOException {
    if (damaged.containsKey(link.path())) {
      throw damaged.get(link.path());
    }
    try {
      if (verified.add(link.path())) {
        store.verify(link);
      }
    } catch (DamagedCheckpointException e) {
      damaged.put(link.path(), e);
      throw e;
    }
  }

  private static List<String> row(Checkpoint checkpoint) {
    return List.of(
        Long.toString(checkpoint.step()),
        Instant.ofEpochMilli(checkpoint.createdMillis()).truncatedTo(ChronoUnit.SECONDS).toString(),
        checkpoint.base() == null ? "whole" : "increment",
        HumanReadable.size(checkpoint.files().stream().mapToLong(StoredFile::length).sum()),
        "OK",
        checkpoint.path().toString());
  }
}
