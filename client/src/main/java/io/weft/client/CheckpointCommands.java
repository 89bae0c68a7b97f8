package io.weft.client;

import io.weft.checkpoint.Checkpoint;
import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.DamagedCheckpointException;
import io.weft.checkpoint.StoredFile;
import io.weft.core.Words;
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
  private final Invocation invocation;
  private final CheckpointStore store;
  private final Terminal terminal;
  private final Set<Path> verified = new HashSet<>();
  private final Map<Path, DamagedCheckpointException> damaged = new HashMap<>();

  CheckpointCommands(Invocation invocation, Terminal terminal) {
    this.invocation = invocation;
    this.store = new CheckpointStore(invocation.conf());
    this.terminal = terminal;
  }

  ExitCode run(String action, String folder) throws IOException {
    boolean verify = action.equals("verify");
    if (!verify && !action.equals("list")) {
      throw CommandException.refused(
          "Unknown command checkpoints %s. Did you mean checkpoints %s?"
              .formatted(action, Spelling.nearest(action, List.of("list", "verify"))));
    }
    Path dir = invocation.qualify("The folder", folder);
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
        // A running job removes its oldest checkpoint as it goes.
        if (path.getFileSystem(invocation.conf()).exists(path)) {
          intact = false;
          terminal.say(Causes.of(e));
          rows.add(List.of("-", "-", "-", "-", "DAMAGED", path.toString()));
        }
      }
    }
    if (rows.size() == 1) {
      intact = false;
      terminal.say(
          "There is no checkpoint in %s. By default they are beside the output folder, in OUTPUT.checkpoints."
              .formatted(dir));
    } else {
      terminal.result(StatusText.table(rows));
    }
    return verify && !intact ? ExitCode.FAILED : ExitCode.SUCCEEDED;
  }

  /** A base is in the chain of every increment on it. */
  private void verifyOnce(Checkpoint link) throws IOException {
    if (verified.add(link.path())) {
      try {
        store.verify(link);
      } catch (DamagedCheckpointException e) {
        damaged.put(link.path(), e);
      }
    }
    if (damaged.containsKey(link.path())) {
      throw damaged.get(link.path());
    }
  }

  private static List<String> row(Checkpoint checkpoint) {
    return List.of(
        Long.toString(checkpoint.step()),
        Instant.ofEpochMilli(checkpoint.createdMillis()).truncatedTo(ChronoUnit.SECONDS).toString(),
        checkpoint.base() == null ? "whole" : "increment",
        Words.size(checkpoint.files().stream().mapToLong(StoredFile::length).sum()),
        "OK",
        checkpoint.path().toString());
  }
}
