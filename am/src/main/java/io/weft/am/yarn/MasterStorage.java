package io.weft.am.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.checkpoint.Checkpoint;
import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.CheckpointWriter;
import io.weft.checkpoint.Retention;
import io.weft.core.Json;
import io.weft.core.job.CacheUse;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.job.JsonFile;
import io.weft.core.job.MasterAddress;
import io.weft.core.job.MasterAddressFile;
import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.training.TrainingPosition;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The master's work on the checkpoint and staging folders. Checkpoints are written in order on one
 * thread. The master's snapshot and the periodic checks have another, so that neither delays a
 * checkpoint.
 */
// The executors' futures are ignored, since a failed write is posted as an event or logged.
@SuppressWarnings("FutureReturnValueIgnored")
final class MasterStorage {
  private static final Logger LOG = LoggerFactory.getLogger(MasterStorage.class);

  /** The state in the manifest of a program's checkpoint, which has only its step. */
  private static final String NO_STATE = "{}";

  private static final Duration CLOSING_WAIT = Duration.ofSeconds(20);

  private static final Duration REMOVAL_CHECK = Duration.ofSeconds(10);
  private static final Duration CACHE_RENEWAL = Duration.ofHours(12);

  private interface StorageCall {
    void run() throws IOException;
  }

  private final JobSpec job;

  private final HeldFolders folders;

  private final Consumer<Event> events;
  private final CheckpointStore store;

  private final ExecutorService checkpointThread =
      Executors.newSingleThreadExecutor(
          new ThreadFactoryBuilder().setNameFormat("storage").build());
  private final ScheduledExecutorService snapshotThread =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("snapshot").build());
  private final AtomicReference<@Nullable MasterSnapshot> unsaved = new AtomicReference<>();

  /** Owned by the snapshot's thread. */
  private boolean sawRemoval;

  MasterStorage(JobSpec job, HeldFolders folders, Consumer<Event> events) {
    this.job = job;
    this.folders = folders;
    this.events = events;
    store = new CheckpointStore(folders.conf());
  }

  /** Tells agents where this master is, and begins the work that nothing waits for. */
  void start(MasterAddress address) throws IOException {
    folders.staging().write(MasterAddressFile.nameOf(address), new byte[0]);
    if (folders.checkpoints() != null) {
      attempt(checkpointThread, 0, writer()::removeSuperseded);
    }
    every(REMOVAL_CHECK, this::checkRemoval);
    every(CACHE_RENEWAL, () -> CacheUse.renew(folders.conf(), job));
  }

  @Nullable MasterSnapshot readSnapshot() throws IOException {
    Path file = new Path(folders.staging().root(), JobFiles.SNAPSHOT);
    return JsonFile.read(folders.conf(), file, MasterSnapshot.class).orElse(null);
  }

  List<CheckpointRef> listCheckpoints() throws IOException {
    if (folders.checkpoints() == null) {
      return List.of();
    }
    List<CheckpointRef> newestFirst = new ArrayList<>();
    for (Path path :
        store.listAfter(folders.checkpoints().root(), folders.owner().retention().superseded())) {
      try {
        newestFirst.add(refTo(store.open(path)));
      } catch (DamagedCheckpointException e) {
        newestFirst.add(new CheckpointRef(path.toString(), 0, null));
      }
    }
    return newestFirst;
  }

  /** Returns at once. Where the coordinator waits for an answer, that comes as an event. */
  void perform(Action action) {
    if (action instanceof Action.MakeFolder make) {
      attempt(
          checkpointThread,
          make.id(),
          () -> events.accept(new Event.FolderMade(make.id(), makeFolder(make).toString())));
    } else if (action instanceof Action.Commit commit) {
      attempt(checkpointThread, commit.id(), () -> commit(commit));
    } else if (action instanceof Action.Discard discard) {
      attempt(checkpointThread, 0, () -> writer().discard(new Path(discard.folder())));
    } else if (action instanceof Action.SetAside damaged) {
      attempt(checkpointThread, 0, () -> writer().setAside(new Path(damaged.checkpoint())));
    } else if (action instanceof Action.Save save && unsaved.getAndSet(save.snapshot()) == null) {
      attempt(snapshotThread, 0, this::saveSnapshot);
    }
  }

  /**
   * Finishes what is queued, and removes what this attempt had staged. {@code source} is the
   * checkpoint that this master had a model made from.
   */
  void close(JobState end, @Nullable String source) {
    snapshotThread.shutdownNow();
    // A master that finds the result published does not know which epoch was the best.
    boolean knowsSource = source != null || job.settings().get(Options.PATIENCE) == 0;
    if (end == JobState.SUCCEEDED
        && knowsSource
        && folders.checkpoints() != null
        && folders.owner().retention().ofResult() > 0) {
      // The earlier result has been replaced, so the checkpoint that it was made from may now be
      // pruned.
      int kept = job.settings().get(Options.CHECKPOINTS_KEPT);
      attempt(
          checkpointThread,
          0,
          () -> writer(Retention.NONE).prune(kept, source == null ? null : new Path(source)));
    }
    attempt(checkpointThread, 0, folders::release);
    MoreExecutors.shutdownAndAwaitTermination(checkpointThread, CLOSING_WAIT.multipliedBy(2));
  }

  /** Only for a job that has checkpoints. */
  private CheckpointWriter writer() {
    return writer(folders.owner().retention());
  }

  private CheckpointWriter writer(Retention retention) {
    return new CheckpointWriter(
        Objects.requireNonNull(folders.checkpoints()), store, job.fingerprint(), retention);
  }

  private void checkRemoval() throws IOException {
    Optional<Event> removal = sawRemoval ? Optional.empty() : folders.checkRemoval();
    removal.ifPresent(events);
    sawRemoval |= removal.isPresent();
  }

  private void every(Duration period, StorageCall work) {
    snapshotThread.scheduleWithFixedDelay(
        () -> {
          try {
            work.run();
          } catch (IOException e) {
            LOG.warn("A check of the job's folders failed, and will be repeated: {}", e.toString());
          }
        },
        0,
        period.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  private Path makeFolder(Action.MakeFolder make) throws IOException {
    String id = Long.toHexString(make.id());
    return make.purpose() == Action.MakeFolder.Purpose.CHECKPOINT
        ? writer().begin(id)
        : folders.results().scratch("try-" + id);
  }

  private void commit(Action.Commit commit) throws IOException {
    Checkpoint checkpoint =
        writer()
            .commit(
                new Path(commit.folder()),
                commit.step(),
                commit.position() == null ? NO_STATE : Json.write(commit.position()),
                commit.parts(),
                commit.base() == null ? null : new Path(commit.base()),
                commit.uses());
    events.accept(new Event.Committed(commit.id(), refTo(checkpoint)));
    Path best = commit.best() == null ? null : new Path(commit.best());
    List<Path> pruned = writer().prune(job.settings().get(Options.CHECKPOINTS_KEPT), best);
    events.accept(new Event.Pruned(pruned.stream().map(Path::toString).toList()));
  }

  private void saveSnapshot() throws IOException {
    MasterSnapshot snapshot = unsaved.getAndSet(null);
    if (snapshot != null) {
      folders.staging().write(JobFiles.SNAPSHOT, Json.write(snapshot).getBytes(UTF_8));
    }
  }

  private void attempt(Executor thread, long id, StorageCall work) {
    thread.execute(
        () -> {
          try {
            work.run();
          } catch (IOException e) {
            LOG.warn("A write to the file system failed.", e);
            events.accept(new Event.StorageFailed(id, e.toString().lines().findFirst().orElse("")));
          }
        });
  }

  /**
   * A program's checkpoint has no training position, unless release 0.1.0 wrote it. Then it has one
   * with no lanes and no rows.
   */
  static CheckpointRef refTo(Checkpoint checkpoint) {
    String state = checkpoint.state();
    TrainingPosition position =
        state.equals(NO_STATE) ? null : Json.read(state, TrainingPosition.class);
    return new CheckpointRef(checkpoint.path().toString(), checkpoint.step(), position);
  }
}
