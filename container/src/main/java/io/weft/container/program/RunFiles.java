package io.weft.container.program;

import com.google.common.base.Ticker;
import io.weft.core.control.Assignment;
import io.weft.core.control.RunSpec;
import io.weft.core.control.TaskState;
import io.weft.core.settings.CheckpointWriters;
import io.weft.core.settings.Options;
import io.weft.core.storage.StoredFile;
import io.weft.core.task.Background;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One run's files: what it restores, the steps that it finishes, and its output. Called on the
 * agent's thread; whatever may block runs in the background.
 */
final class RunFiles {
  /** Their numbers go to the master with every report. */
  private static final int MOST_STEPS_OFFERED = 256;

  private static final int MOST_STEPS_KEPT = 1000;

  private final ProcessEnvironment environment;
  private final RunSpec run;
  private final RunFolder folder;
  private final Background background;
  private final CheckpointTransfer copier;
  private final Optional<String> fileName;
  private final Runnable onChange;
  private List<Integer> ranks = List.of();
  private List<Integer> writers = List.of();
  private @Nullable CheckpointFile checkpointFile;
  private boolean looking;
  private List<Long> steps = List.of();
  private long cleared = -1;
  private long transferId;
  private TaskState.@Nullable Transferred transferred;

  RunFiles(ProcessEnvironment environment, RunSpec run, Background background, Runnable onChange) {
    this.environment = environment;
    this.run = run;
    this.folder = environment.home().run(run.id());
    this.background = background;
    this.onChange = onChange;
    this.copier = new CheckpointTransfer(background.disk(), background.monitor()::markProgress);
    this.fileName = environment.job().settings().find(Options.CHECKPOINT_FILE);
  }

  List<Long> steps() {
    return steps;
  }

  TaskState.@Nullable Transferred transferred() {
    return transferred;
  }

  void restore(Runnable onDone, Consumer<IOException> onFailed) {
    background.run(
        () -> {
          putBack();
          return run;
        },
        restored -> onDone.run(),
        onFailed);
  }

  /** Just before the processes start. A server's files are not kept. */
  void assign(List<Integer> workerRanks) {
    ranks = workerRanks;
    boolean all =
        environment.job().settings().get(Options.CHECKPOINT_WRITERS) == CheckpointWriters.ALL;
    writers = ranks.stream().filter(rank -> all || rank == 0).toList();
    if (ranks.contains(0) && fileName.isPresent()) {
      checkpointFile =
          new CheckpointFile(
              Path.of(""),
              fileName.get(),
              folder.checkpoints(0),
              run.step(),
              Ticker.systemTicker());
    }
  }

  /** Looks for a new version of {@code --checkpoint-file}, and then runs {@code then}. */
  void lookAtFile(
      Processes processes, boolean ended, Runnable then, Consumer<IOException> onFailed) {
    CheckpointFile file = checkpointFile;
    if (file == null || (looking && !ended)) {
      then.run();
      return;
    }
    looking = true;
    background.run(
        () -> {
          file.look(processes, ended);
          return file;
        },
        seen -> {
          looking = false;
          then.run();
        },
        onFailed);
  }

  /** Notes the steps that every writer here has finished, after {@code saved}. */
  void lookAtSteps(long saved) {
    List<Set<Long>> finished =
        writers.stream().map(rank -> folder.steps(rank).tailMap(saved, false).keySet()).toList();
    List<Long> all =
        finished.isEmpty()
            ? List.of()
            : finished.get(0).stream()
                .filter(step -> finished.stream().allMatch(each -> each.contains(step)))
                .toList();
    // The oldest too, which a rank that lags far behind may be the last to finish.
    List<Long> offered =
        IntStream.range(0, all.size())
            .filter(i -> Math.min(i, all.size() - 1 - i) < MOST_STEPS_OFFERED / 2)
            .mapToObj(all::get)
            .toList();
    if (!offered.equals(steps)) {
      steps = offered;
      onChange.run();
    }
    if (saved > cleared) {
      cleared = saved;
      List<Integer> own = ranks;
      background.other().execute(() -> own.forEach(rank -> makeRoom(rank, saved)));
    }
  }

  void send(Assignment.Transfer transfer) {
    if (transfer.id() != transferId) {
      transferId = transfer.id();
      background.run(
          () -> carry(transfer),
          this::onTransferred,
          e ->
              onTransferred(
                  new TaskState.Transferred(transfer.id(), List.of(), List.of(), e.toString())));
    }
  }

  void discard() {
    background.other().execute(() -> RunFolder.remove(folder.root()));
  }

  /** The program may still want its earlier steps, so they go only when they must. */
  private void makeRoom(int rank, long saved) {
    File disk = folder.root().toFile();
    Deque<Path> earlier = new ArrayDeque<>(folder.steps(rank).headMap(saved).values());
    while (!earlier.isEmpty()
        && (earlier.size() > MOST_STEPS_KEPT || disk.getUsableSpace() < disk.getTotalSpace() / 4)) {
      RunFolder.remove(earlier.remove());
    }
  }

  private void putBack() throws IOException {
    Files.createDirectories(folder.root());
    if (run.checkpoint() != null) {
      for (int rank : environment.restorers(run)) {
        copier.restore(run.checkpoint(), rank, folder.restored(rank));
      }
    }
    if (fileName.isEmpty()) {
      return;
    }
    Path file = Path.of(fileName.get()).toAbsolutePath();
    Path saved = folder.restored(environment.restorers(run).get(0)).resolve(fileName.get());
    Files.createDirectories(file.getParent());
    // What an earlier run left may be half written, and the other ranks do not have it.
    RunFolder.remove(file);
    if (Files.exists(saved)) {
      Files.copy(saved, file);
    }
  }

  private TaskState.Transferred carry(Assignment.Transfer transfer) throws IOException {
    if (transfer.step() == null) {
      return copier.deliver(
          ranks.stream().map(folder::output).toList(), environment.task(), transfer);
    }
    List<StoredFile> parts = new ArrayList<>();
    for (int rank : writers) {
      Path step = folder.steps(rank).get(transfer.step());
      if (step == null) {
        throw new IOException(
            "the program removed step " + transfer.step() + " before it was copied");
      }
      parts.add(copier.store(step, rank, transfer.folder()));
    }
    return new TaskState.Transferred(transfer.id(), parts, List.of(), null);
  }

  private void onTransferred(TaskState.Transferred outcome) {
    transferred = outcome;
    onChange.run();
  }
}
