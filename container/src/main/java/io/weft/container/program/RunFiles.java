package io.weft.container.program;

import com.google.common.base.Ticker;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import com.google.common.io.MoreFiles;
import io.weft.container.checkpoint.CheckpointFile;
import io.weft.container.checkpoint.CheckpointFolder;
import io.weft.container.checkpoint.CheckpointTransfer;
import io.weft.container.checkpoint.FolderAdditions;
import io.weft.container.checkpoint.FolderTransfer;
import io.weft.container.checkpoint.RunFolder;
import io.weft.container.checkpoint.SavedFiles;
import io.weft.container.checkpoint.Writers;
import io.weft.core.control.Assignment.Transfer;
import io.weft.core.control.Role;
import io.weft.core.control.RunSpec;
import io.weft.core.control.TaskState;
import io.weft.core.settings.CheckpointWriters;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.storage.StoredFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The checkpoints and the output of one run on this node, however the program saves them: as steps,
 * in a {@code --checkpoint-file} or in a {@code --checkpoint-folder}. Every call blocks, and is
 * made on the background thread.
 */
final class RunFiles {
  private static final Logger LOG = LoggerFactory.getLogger(RunFiles.class);
  private static final int MOST_STEPS_KEPT = 1000;
  private static final Path WORKING_FOLDER = Path.of("").toAbsolutePath();

  private final ProcessEnvironment environment;
  private final Settings settings;
  private final RunSpec run;
  private final RunFolder folder;
  private final CheckpointTransfer transfers;
  private final FolderTransfer folders;
  private final boolean isWorker;
  private final boolean hasRankZero;

  /** Known once the run is restored. */
  private Optional<SavedFiles> savedFiles = Optional.empty();

  RunFiles(ProcessEnvironment environment, RunSpec run, CheckpointTransfer transfers) {
    this.environment = environment;
    this.run = run;
    this.transfers = transfers;
    settings = environment.job().settings();
    folder = environment.home().run(run.id());
    folders = new FolderTransfer(transfers, environment.savedName().orElse(""), run.rank());
    isWorker = Role.of(environment.task()) == Role.WORKER;
    hasRankZero = isWorker && run.rank() == 0;
  }

  /** Empty unless this container has to watch a file or folder of the program's. */
  Optional<SavedFiles> savedFiles() {
    return savedFiles;
  }

  void restore() throws IOException {
    Files.createDirectories(folder.root());
    Optional<String> name = environment.savedName();
    if (name.isPresent()) {
      // What an earlier run left may be half written, and the other ranks do not have it.
      RunFolder.remove(WORKING_FOLDER.resolve(name.get()));
      MoreFiles.createParentDirectories(WORKING_FOLDER.resolve(name.get()));
    }
    if (settings.has(Options.CHECKPOINT_FOLDER)) {
      restoreFolder(name.orElseThrow());
      return;
    }
    if (run.checkpoint() != null) {
      for (int rank : environment.restorers(run)) {
        transfers.restore(run.checkpoint(), rank, folder.restored(rank));
        LOG.info("Restored {} into {}.", run.checkpoint(), folder.restored(rank));
      }
    }
    if (name.isPresent()) {
      restoreFile(name.get());
    }
  }

  /** {@code writers} are the ranks here whose steps count. */
  TaskState.Transferred uploadStep(List<Integer> writers, Transfer.Step transfer, Writers processes)
      throws IOException {

    if (savedFiles.orElse(null) instanceof FolderAdditions additions) {
      Set<String> names =
          additions.awaitBeside(transfer.firstFiles(), processes, transfers.onProgress());
      return folders.upload(WORKING_FOLDER, names, transfer);
    } else if (settings.has(Options.CHECKPOINT_FOLDER)) {
      return folders.uploadAll(stepOf(0, transfer.step()), transfer);
    }
    List<StoredFile> parts = new ArrayList<>();
    for (int rank : writers) {
      parts.add(transfers.uploadStep(stepOf(rank, transfer.step()), rank, transfer.folder()));
    }
    return new TaskState.Transferred(transfer.id(), parts, List.of(), null);
  }

  /** The ranks' output folders, and what was saved in the working folder under any other name. */
  TaskState.Transferred uploadOutput(
      List<Integer> ranks, Transfer.Output transfer, Writers processes) throws IOException {
    Multimap<String, Path> files = LinkedHashMultimap.create();
    for (int rank : ranks) {
      CheckpointTransfer.outputIn(folder.output(rank), "").forEach(files::put);
    }
    Map<String, Path> saved = new TreeMap<>();
    if (savedFiles.orElse(null) instanceof FolderAdditions additions) {
      additions
          .awaitBeside(transfer.firstFiles(), processes, transfers.onProgress())
          .forEach(name -> saved.put(name, WORKING_FOLDER.resolve(name)));
    } else if (savedFiles.isPresent()) {
      String name = environment.savedName().orElseThrow();
      saved.putAll(CheckpointTransfer.outputIn(WORKING_FOLDER.resolve(name), name + "/"));
      saved.put(name, WORKING_FOLDER.resolve(name));
    }
    saved.values().removeIf(file -> !Files.isRegularFile(file));
    List<String> savedNames = folders.ownAmong(WORKING_FOLDER, saved.keySet());
    saved.keySet().removeAll(files.keySet());
    saved.forEach(files::put);
    return transfers.uploadOutput(files, savedNames, environment.task(), transfer);
  }

  /** Where every rank writes steps, each one's files go into a folder of its own. */
  TaskState.Transferred uploadLastStep(List<Integer> writers, Transfer.LastStep transfer)
      throws IOException {
    boolean allWrite = settings.get(Options.CHECKPOINT_WRITERS) == CheckpointWriters.ALL;
    Multimap<String, Path> files = LinkedHashMultimap.create();
    for (int rank : writers) {
      Map.Entry<Long, Path> newest = folder.steps(rank).lastEntry();
      CheckpointTransfer.outputIn(
              newest == null ? folder.restored(rank) : newest.getValue(),
              allWrite ? "rank-" + rank + "/" : "")
          .forEach(files::put);
    }
    return transfers.uploadOutput(files, List.of(), environment.task(), transfer);
  }

  /** The program may still want its own earlier steps, so those go only when they must. */
  void makeRoom(int rank, long saved) {
    File disk = folder.root().toFile();
    int kept = savedFiles.isPresent() ? 0 : MOST_STEPS_KEPT;
    Deque<Path> earlier = new ArrayDeque<>(folder.steps(rank).headMap(saved).values());
    if (savedFiles.orElse(null) instanceof CheckpointFolder && saved > run.step()) {
      RunFolder.remove(folder.restored(0));
    }
    while (!earlier.isEmpty()
        && (earlier.size() > kept || disk.getUsableSpace() < disk.getTotalSpace() / 4)) {
      LOG.info("Removing {}, to make room on the local disk.", earlier.peek());
      RunFolder.remove(earlier.remove());
    }
  }

  private void restoreFile(String name) throws IOException {
    Path saved = folder.restored(environment.restorers(run).get(0)).resolve(name);
    if (Files.exists(saved)) {
      Files.copy(saved, WORKING_FOLDER.resolve(name));
      LOG.info("Put --checkpoint-file back at {}.", WORKING_FOLDER.resolve(name));
    }
    if (hasRankZero) {
      savedFiles =
          Optional.of(
              new CheckpointFile(
                  WORKING_FOLDER, name, folder.checkpoints(0), run.step(), Ticker.systemTicker()));
    }
  }

  /** Only rank 0 needs a second copy, for its next version to build on. */
  private void restoreFolder(String name) throws IOException {
    if (run.checkpoint() != null) {
      folders.restore(run.checkpoint(), hasRankZero ? folder.restored(0) : WORKING_FOLDER);
      LOG.info("Restored --checkpoint-folder from {}.", run.checkpoint());
    }
    if (hasRankZero) {
      CheckpointFolder.putBack(folder.restored(0), WORKING_FOLDER, name, transfers.onProgress());
      savedFiles =
          Optional.of(
              new CheckpointFolder(
                  WORKING_FOLDER,
                  name,
                  folder.checkpoints(0),
                  new CheckpointFolder.Restored(
                      run.step(), folder.restored(0), folders.restored(false)),
                  settings.get(Options.PROGRESS_TIMEOUT),
                  transfers.onProgress(),
                  Ticker.systemTicker()));
    } else if (isWorker && settings.get(Options.FRAMEWORK).isCollective()) {
      savedFiles =
          Optional.of(
              new FolderAdditions(
                  WORKING_FOLDER,
                  name,
                  folders.restored(true),
                  settings.get(Options.PROGRESS_TIMEOUT)));
    }
  }

  private Path stepOf(int rank, long step) throws IOException {
    Path files = folder.steps(rank).get(step);
    if (files == null) {
      throw new IOException("the program removed step " + step + " before it was copied");
    }
    return files;
  }
}
