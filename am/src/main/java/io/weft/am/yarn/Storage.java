package io.weft.am.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.MoreExecutors;
import io.weft.am.coordinator.Action;
import io.weft.am.coordinator.CheckpointRef;
import io.weft.am.coordinator.Event;
import io.weft.am.coordinator.Journal;
import io.weft.checkpoint.Checkpoint;
import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.CheckpointWriter;
import io.weft.checkpoint.DamagedCheckpointException;
import io.weft.checkpoint.FencedFolder;
import io.weft.checkpoint.StoredFile;
import io.weft.core.Json;
import io.weft.core.control.Tally;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.job.JsonFile;
import io.weft.core.job.MasterAddress;
import io.weft.core.settings.Options;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The master's writes to the checkpoint and staging folders, in order, on a thread of their own.
 */
final class Storage {
  private static final Logger LOG = LoggerFactory.getLogger(Storage.class);
  private static final String JOURNAL = "journal.json";
  private static final Duration CLOSING_WAIT = Duration.ofSeconds(20);

  private interface Work {
    void run() throws IOException;
  }

  private final Configuration conf;
  private final Results results;
  private final Consumer<Event> events;
  private final int kept;
  private final FencedFolder staging;
  private final FencedFolder checkpoints;
  private final CheckpointStore store;
  private final CheckpointWriter writer;
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final AtomicReference<@Nullable Journal> unsaved = new AtomicReference<>();

  /** Shuts every earlier master out of both folders. */
  Storage(
      JobSpec job,
      Configuration conf,
      ApplicationAttemptId attempt,
      Results results,
      Consumer<Event> events)
      throws IOException {
    this.conf = conf;
    this.results = results;
    this.events = events;
    kept = job.settings().get(Options.CHECKPOINTS_KEPT);
    staging = FencedFolder.takeOver(conf, new Path(job.staging()), attempt.toString());
    checkpoints =
        FencedFolder.takeOver(
            conf, new Path(job.settings().get(Options.CHECKPOINT_DIR)), attempt.toString());
    store = new CheckpointStore(conf);
    writer = new CheckpointWriter(checkpoints, store, job.fingerprint());
  }

  @Nullable Journal readJournal() throws IOException {
    return JsonFile.read(conf, new Path(staging.root(), JOURNAL), Journal.class).orElse(null);
  }

  List<CheckpointRef> listCheckpoints() throws IOException {
    List<CheckpointRef> newestFirst = new ArrayList<>();
    for (Path path : store.list(checkpoints.root())) {
      try {
        newestFirst.add(refTo(store.open(path)));
      } catch (DamagedCheckpointException e) {
        newestFirst.add(new CheckpointRef(path.toString(), null));
      }
    }
    return newestFirst;
  }

  /** Tells agents where this master is. */
  void announce(MasterAddress address) throws IOException {
    staging.write(JobFiles.MASTER, Json.write(address).getBytes(UTF_8));
  }

  /** Returns at once. Where the coordinator waits for an answer, that comes as an event. */
  void perform(Action action) {
    if (action instanceof Action.MakeFolder make) {
      attempt(
          make.id(),
          () -> events.accept(new Event.FolderMade(make.id(), makeFolder(make).toString())));
    } else if (action instanceof Action.Commit commit) {
      attempt(commit.id(), () -> commit(commit));
    } else if (action instanceof Action.Discard discard) {
      attempt(0, () -> writer.discard(new Path(discard.folder())));
    } else if (action instanceof Action.SetAside damaged) {
      attempt(0, () -> writer.setAside(new Path(damaged.checkpoint())));
    } else if (action instanceof Action.Save save && unsaved.getAndSet(save.journal()) == null) {
      attempt(0, this::saveJournal);
    }
  }

  /** Finishes what is queued, and removes what this attempt had staged among the checkpoints. */
  void close() {
    attempt(0, checkpoints::close);
    MoreExecutors.shutdownAndAwaitTermination(thread, CLOSING_WAIT.multipliedBy(2));
  }

  void removeStaging() throws IOException {
    staging.root().getFileSystem(conf).delete(staging.root(), true);
  }

  private Path makeFolder(Action.MakeFolder make) throws IOException {
    String id = Long.toHexString(make.id());
    return make.purpose() == Action.MakeFolder.Purpose.CHECKPOINT
        ? writer.begin(id)
        : results.stage(id);
  }

  private void commit(Action.Commit commit) throws IOException {
    List<StoredFile> files =
        commit.parts().stream()
            .map(part -> new StoredFile(part.name(), part.length(), part.checksum()))
            .toList();
    Checkpoint checkpoint =
        writer.commit(
            new Path(commit.folder()),
            commit.tally().updates(),
            Json.write(commit.tally()),
            files,
            commit.base() == null ? null : new Path(commit.base()));
    events.accept(new Event.Committed(commit.id(), refTo(checkpoint)));
    events.accept(new Event.Pruned(writer.prune(kept).stream().map(Path::toString).toList()));
  }

  private void saveJournal() throws IOException {
    Journal journal = unsaved.getAndSet(null);
    if (journal != null) {
      staging.write(JOURNAL, Json.write(journal).getBytes(UTF_8));
    }
  }

  private void attempt(long id, Work work) {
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

  private static CheckpointRef refTo(Checkpoint checkpoint) {
    return new CheckpointRef(
        checkpoint.path().toString(), Json.read(checkpoint.state(), Tally.class));
  }
}
