package io.weft.simulation.cluster;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.JobOutcome;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.am.coordinator.common.StagedResult;
import io.weft.core.Json;
import io.weft.core.job.MasterAddress;
import io.weft.core.status.Summary;
import io.weft.core.storage.StoredFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The job's folders, in memory. As with {@code FencedFolder}, a master that takes them over removes
 * what its predecessors had staged, and every later write of theirs fails.
 */
public final class SimulatedHdfs {
  /** Oldest first. */
  public final List<StoredCheckpoint> checkpoints = new ArrayList<>();

  public final List<String> setAside = new ArrayList<>();

  /** The folders in the owner's staging, with their files. */
  public final Map<String, Map<String, byte[]>> staged = new TreeMap<>();

  private final SimulatedCluster cluster;
  private SimulatedMaster owner;
  private boolean open;
  private MasterAddress announced;
  private MasterSnapshot snapshot;
  private JobOutcome published;
  private SimulatedMaster publisher;
  private Map<String, byte[]> model;
  private SortedMap<String, byte[]> publishedFiles;
  private int sequence;
  private long failingUntil;
  private int failingPercent;
  private int failures;
  private int fencedWrites;

  SimulatedHdfs(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  public void failWrites(long time, int percent) {
    failingUntil = cluster.now() + time;
    failingPercent = percent;
  }

  /** How many writes were made to fail. */
  public int failures() {
    return failures;
  }

  /** How many writes of a superseded master were refused. */
  public int fencedWrites() {
    return fencedWrites;
  }

  /** Null once the staging folder is gone. */
  public MasterAddress announced() {
    return announced;
  }

  public MasterSnapshot snapshot() {
    return snapshot == null ? null : Json.read(Json.write(snapshot), MasterSnapshot.class);
  }

  /** The published model's files; null if there is none. */
  public Map<String, byte[]> model() {
    return model;
  }

  /** The published predictions or program's output, by name; null if there are none. */
  public SortedMap<String, byte[]> publishedFiles() {
    return publishedFiles;
  }

  public JobOutcome published() {
    return published;
  }

  public Summary publishedBy(YarnApplication application) {
    return published != null && publisher.application == application ? published.summary() : null;
  }

  public StoredCheckpoint newest() {
    return checkpoints.get(checkpoints.size() - 1);
  }

  public Optional<StoredCheckpoint> find(String path) {
    return checkpoints.stream().filter(checkpoint -> checkpoint.path.equals(path)).findAny();
  }

  List<CheckpointRef> listCheckpoints() {
    List<CheckpointRef> newestFirst = new ArrayList<>();
    checkpoints.forEach(checkpoint -> newestFirst.add(0, checkpoint.ref()));
    return newestFirst;
  }

  void takeOver(SimulatedMaster master) throws IOException {
    if (master.application.summary() != null
        || (owner != null
            && owner.application == master.application
            && owner.attempt > master.attempt)) {
      throw displaced(master);
    }
    owner = master;
    open = true;
    staged.clear();
  }

  void announce(SimulatedMaster master) throws IOException {
    checkHeld(master);
    announced = master.address();
  }

  void save(SimulatedMaster master, MasterSnapshot newer) throws IOException {
    checkHeld(master);
    snapshot = newer;
  }

  String makeFolder(SimulatedMaster master, Action.MakeFolder make) throws IOException {
    checkHeld(master);
    String folder = "/staged/%s/%s-%x".formatted(master.applicationId(), make.purpose(), make.id());
    staged.put(folder, new TreeMap<>());
    return folder;
  }

  CheckpointRef commit(SimulatedMaster master, Action.Commit commit) throws IOException {
    checkHeld(master);
    Map<String, byte[]> files = new TreeMap<>();
    for (StoredFile part : commit.parts()) {
      byte[] bytes = staged.getOrDefault(commit.folder(), Map.of()).get(part.name());
      if (bytes == null || bytes.length != part.length()) {
        throw new AssertionError(commit + " names a file that was not written");
      }
      files.put(part.name(), bytes);
    }
    staged.remove(commit.folder());
    StoredCheckpoint checkpoint =
        new StoredCheckpoint(
            "/checkpoints/checkpoint-" + ++sequence,
            commit.step(),
            commit.position(),
            files,
            commit.base() == null ? null : find(commit.base()).orElseThrow());
    checkpoints.add(checkpoint);
    cluster.invariants.forEach(invariant -> invariant.onCommit(checkpoint));
    return checkpoint.ref();
  }

  List<String> prune(SimulatedMaster master, int kept, String best) throws IOException {
    checkHeld(master);
    int first = checkpoints.size();
    for (int whole = 0; whole < kept && first > 0; ) {
      StoredCheckpoint next = checkpoints.get(--first);
      whole += next.base == null && !next.damaged.contains(StoredCheckpoint.MANIFEST) ? 1 : 0;
    }
    List<String> removed =
        checkpoints.stream()
            .limit(first)
            .map(checkpoint -> checkpoint.path)
            .filter(path -> !path.equals(best))
            .toList();
    checkpoints.removeIf(checkpoint -> removed.contains(checkpoint.path));
    return removed;
  }

  void discard(SimulatedMaster master, String folder) throws IOException {
    checkHeld(master);
    staged.remove(folder);
  }

  void setAside(SimulatedMaster master, String path) throws IOException {
    checkHeld(master);
    checkpoints.remove(find(path).orElseThrow(() -> new FileNotFoundException(path)));
    setAside.add(path);
  }

  void publish(SimulatedMaster master, JobOutcome outcome) throws IOException {
    checkHeld(master);
    model =
        outcome.staged() instanceof StagedResult.Model made ? staged.remove(made.folder()) : null;
    publishedFiles =
        cluster.rewriteResult.apply(outcome.staged()) instanceof StagedResult.Files made
            ? gather(made)
            : null;
    published = outcome;
    publisher = master;
  }

  void close(SimulatedMaster master) {
    if (owner == master) {
      cluster.invariants.forEach(invariant -> invariant.onClose(master));
      open = false;
      staged.clear();
    }
  }

  void removeStaging() {
    announced = null;
    snapshot = null;
  }

  /** What the user's next submission does after an application that no master could end. */
  void sweep(YarnApplication ended) {
    if (owner != null && owner.application == ended) {
      open = false;
      staged.clear();
    }
    removeStaging();
  }

  public void maybeFail() throws IOException {
    if (cluster.now() < failingUntil && cluster.random.nextInt(100) < failingPercent) {
      failures++;
      throw new IOException("No DataNode takes the block");
    }
  }

  private SortedMap<String, byte[]> gather(StagedResult.Files made) {
    SortedMap<String, byte[]> files = new TreeMap<>();
    made.files()
        .forEach(
            (name, path) -> {
              int slash = path.lastIndexOf('/');
              byte[] bytes =
                  staged
                      .getOrDefault(path.substring(0, slash), Map.of())
                      .get(path.substring(slash + 1));
              if (bytes == null) {
                throw new AssertionError(path + " is to be published, and was not written");
              }
              files.put(name, bytes);
            });
    return files;
  }

  private void checkHeld(SimulatedMaster master) throws IOException {
    if (owner != master || !open) {
      throw displaced(master);
    }
    maybeFail();
  }

  private IOException displaced(SimulatedMaster master) {
    fencedWrites++;
    return new IOException(master.name + " may no longer change the folder");
  }
}
