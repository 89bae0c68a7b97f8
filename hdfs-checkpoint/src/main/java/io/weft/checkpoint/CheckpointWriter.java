package io.weft.checkpoint;

import static com.google.common.base.Preconditions.checkArgument;
import static io.weft.checkpoint.StrictFileSystem.child;

import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.storage.StoredFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The master's side of checkpoints: begins, commits and removes them. Every method fails once
 * another attempt has taken the folder over. One thread at a time may use it.
 */
public final class CheckpointWriter {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointWriter.class);
  private final FencedFolder folder;
  private final CheckpointStore store;
  private final Map<String, String> fingerprint;

  private final Retention retention;

  public CheckpointWriter(
      FencedFolder folder,
      CheckpointStore store,
      Map<String, String> fingerprint,
      Retention retention) {
    this.folder = folder;
    this.store = store;
    this.fingerprint = Map.copyOf(fingerprint);
    this.retention = retention;
  }

  /**
   * Returns a pending folder, for {@link CheckpointStore#write} to fill.
   *
   * @param id new for each try, so that a late writer of a discarded one cannot reach this one
   */
  public Path begin(String id) throws IOException {
    return folder.scratch("pending-" + id);
  }

  /**
   * Makes a pending folder the newest checkpoint, in one rename.
   *
   * @param state JSON text, which {@link Checkpoint#state} gives back
   * @param base for an increment, the checkpoint that it adds to
   * @throws DamagedCheckpointException if one of the files, or of those in the base's chain, is not
   *     there at its length
   */
  public Checkpoint commit(
      Path pending, long step, String state, List<StoredFile> files, @Nullable Path base)
      throws IOException {
    return commit(pending, step, state, files, base, List.of());
  }

  /** The same, for one that {@link Checkpoint#uses} others. Their files are checked too. */
  public Checkpoint commit(
      Path pending,
      long step,
      String state,
      List<StoredFile> files,
      @Nullable Path base,
      List<String> uses)
      throws IOException {
    folder.checkStaged(pending);
    checkArgument(
        files.stream().map(StoredFile::name).distinct().count() == files.size(),
        "Two files of %s have the same name: %s",
        pending,
        files);
    long sequence = Math.max(store.lastSequence(folder.root()), retention.superseded()) + 1;
    String name = new CheckpointName(sequence, false).text();
    Checkpoint checkpoint =
        new Checkpoint(
            new Path(folder.root(), name),
            sequence,
            step,
            System.currentTimeMillis(),
            base == null ? null : base.getName(),
            uses,
            fingerprint,
            state,
            files);
    folder.whileHeld(
        () -> {
          checkLengths(pending, files);
          for (Checkpoint link : base == null ? List.<Checkpoint>of() : store.chain(base)) {
            checkLengths(link.path(), link.files());
          }
          for (String used : uses) {
            Path path = child(folder.root(), used);
            checkLengths(path, store.open(path).files());
          }
          folder.fileSystem().write(new Path(pending, Manifest.FILE), Manifest.encode(checkpoint));
        });
    folder.move(pending, name);
    LOG.info("Committed {}: step {}, {} files.", checkpoint.path(), step, files.size());
    return checkpoint;
  }

  /** Removes a pending folder, if it is there. Files can then no longer be created in it. */
  public void discard(Path pending) throws IOException {
    folder.checkStaged(pending);
    folder.evict(pending);
  }

  /**
   * Removes what is older than the newest {@code keep} whole checkpoints, and returns it. An
   * increment goes before its base, so that an interruption leaves no broken chain. Set-aside ones
   * stay, and so do that of the finished result and those that a kept one uses.
   */
  public List<Path> prune(int keep) throws IOException {
    return prune(keep, null);
  }

  /** The same, but the checkpoint {@code best} stays too. */
  public List<Path> prune(int keep, @Nullable Path best) throws IOException {
    checkArgument(keep >= 1, "At least one checkpoint must be kept, not %s.", keep);
    folder.checkHeld();
    List<Path> newestFirst = store.list(folder.root());
    int kept = 0;
    for (int whole = 0; whole < keep && kept < newestFirst.size(); kept++) {
      whole += isWhole(newestFirst.get(kept)) ? 1 : 0;
    }
    Set<String> needed = new HashSet<>();
    needed.add(new CheckpointName(retention.ofResult(), false).text());
    if (best != null) {
      needed.add(best.getName());
    }
    List<Path> staying = new ArrayList<>(newestFirst.subList(0, kept));
    newestFirst.stream().filter(path -> needed.contains(path.getName())).forEach(staying::add);
    for (Path path : kept < newestFirst.size() ? staying : List.<Path>of()) {
      openIfIntact(path).ifPresent(checkpoint -> needed.addAll(checkpoint.uses()));
    }
    List<Path> older =
        newestFirst.stream().skip(kept).filter(path -> !needed.contains(path.getName())).toList();
    for (Path checkpoint : older) {
      remove(checkpoint);
    }
    return older;
  }

  /** Renames a damaged checkpoint, so that it is neither listed nor counted among the kept. */
  public void setAside(Path checkpoint) throws IOException {
    Path qualified = folder.fileSystem().qualify(checkpoint);
    CheckpointName name = CheckpointName.parse(checkpoint.getName()).orElse(null);
    if (name == null || name.isSetAside() || !folder.root().equals(qualified.getParent())) {
      throw new IllegalArgumentException(
          checkpoint + " is not a checkpoint in " + folder.root() + ".");
    }
    folder.move(qualified, new CheckpointName(name.sequence(), true).text());
    LOG.warn("Set {} aside, since it is damaged or holds files that are not its own.", checkpoint);
  }

  /** Removes the superseded checkpoints, set aside or not. An increment goes before its base. */
  public void removeSuperseded() throws IOException {
    folder.checkHeld();
    for (CheckpointName name : store.names(folder.root())) {
      if (name.sequence() <= retention.superseded()) {
        remove(new Path(folder.root(), name.text()));
      }
    }
  }

  /** A folder that holds anything which its manifest does not list is set aside instead. */
  private void remove(Path checkpoint) throws IOException {
    if (holdsOnlyItsOwnFiles(checkpoint)) {
      folder.remove(checkpoint.getName());
      LOG.info("Removed the old checkpoint {}.", checkpoint);
    } else if (!CheckpointName.parse(checkpoint.getName()).orElseThrow().isSetAside()) {
      setAside(checkpoint);
    }
  }

  private boolean holdsOnlyItsOwnFiles(Path checkpoint) throws IOException {
    Set<String> own = new HashSet<>(Set.of(Manifest.FILE));
    try {
      store.open(checkpoint).files().forEach(file -> own.add(file.name()));
    } catch (DamagedCheckpointException e) {
      return false;
    }
    return folder.fileSystem().list(checkpoint).stream()
        .allMatch(entry -> entry.isFile() && own.contains(entry.getPath().getName()));
  }

  private void checkLengths(Path checkpoint, List<StoredFile> files) throws IOException {
    for (StoredFile file : files) {
      store.checkLength(child(checkpoint, file.name()), file);
    }
  }

  private boolean isWhole(Path checkpoint) throws IOException {
    return openIfIntact(checkpoint).filter(opened -> opened.base() == null).isPresent();
  }

  private Optional<Checkpoint> openIfIntact(Path checkpoint) throws IOException {
    try {
      return Optional.of(store.open(checkpoint));
    } catch (DamagedCheckpointException e) {
      return Optional.empty();
    }
  }
}
