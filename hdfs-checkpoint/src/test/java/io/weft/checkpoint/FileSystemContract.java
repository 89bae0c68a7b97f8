package io.weft.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchIOException;

import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.storage.StoredFile;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.junit.Before;
import org.junit.Test;

/** What must hold on every file system. A subclass supplies one. */
public abstract class FileSystemContract {
  static final Map<String, String> FINGERPRINT = Map.of("--seed", "1", "state", "<é>\n");
  static final String STATE = "{\n  \"state\": [1.50, 9007199254740993], \"é\": null\n}";

  Configuration conf;
  Path root;
  StrictFileSystem fs;
  FencedFolder folder;
  CheckpointStore store;
  CheckpointWriter writer;

  abstract Configuration configuration();

  /** Returns a path that does not exist yet. */
  abstract Path newRoot() throws IOException;

  @Before
  public void takeOverANewFolder() throws IOException {
    conf = configuration();
    root = newRoot();
    fs = StrictFileSystem.of(conf, root);
    store = new CheckpointStore(conf);
    folder = FencedFolder.takeOver(conf, root, attempt(1));
    writer = new CheckpointWriter(folder, store, FINGERPRINT, Retention.NONE);
  }

  @Test
  public void readsBackWhatWasCommitted() throws IOException {
    Checkpoint committed = commit(7);

    assertThat(store.list(root)).containsExactly(committed.path());
    assertThat(store.open(committed.path())).isEqualTo(committed);
    assertThat(committed.files()).contains(new StoredFile("a", 9, "e3069283"));
    store.read(committed, "a", in -> assertThat(in).hasContent("123456789"));
    store.verify(committed);
    assertThat(names(committed.path())).containsExactly("a", "b", "manifest.json");
  }

  @Test
  public void aKillBetweenTwoFilesLeavesNoCheckpoint() throws IOException {
    Path pending = writer.begin("1");
    StoredFile first = store.write(pending, "a", out -> out.write(1));

    assertThatIOException()
        .isThrownBy(
            () ->
                writer.commit(pending, 1, STATE, List.of(first, new StoredFile("b", 1, "")), null))
        .withMessageContaining("missing");
    assertThat(store.list(root)).isEmpty();
    FencedFolder.takeOver(conf, root, attempt(2)).close();
    assertThat(names(root)).isEmpty();
  }

  @Test
  public void aLateServerCannotBringADiscardedFolderBack() throws IOException {
    Path pending = writer.begin("1");
    writer.discard(pending);

    assertThatIOException().isThrownBy(() -> store.write(pending, "a", out -> out.write(1)));
    assertThatIOException().isThrownBy(() -> store.create(new Path(pending, "a")));
    assertThat(fs.exists(pending)).isFalse();
  }

  @Test
  public void noticesDamageToAnyFile() throws IOException {
    Checkpoint checkpoint = commit(1);
    for (String name : names(checkpoint.path())) {
      Path file = new Path(checkpoint.path(), name);
      byte[] whole = fs.read(file);
      byte[] changed = whole.clone();
      changed[changed.length / 2] ^= 1;

      fs.write(file, changed);
      assertDamaged(checkpoint, file, "checksum");
      fs.write(file, Arrays.copyOf(whole, whole.length - 1));
      assertDamaged(checkpoint, file, name.equals(Manifest.FILE) ? "checksum" : "length");
      fs.delete(file);
      assertDamaged(checkpoint, file, "missing");
      fs.write(file, whole);
    }
    store.verify(store.open(checkpoint.path()));
  }

  @Test
  public void prunesSetsAsideAndClearsOnlyCheckpoints() throws IOException {
    fs.makeFolders(new Path(root, "checkpoint-7"));
    commit(1);
    Checkpoint second = commit(2);
    writer.setAside(commit(3).path());
    Checkpoint fourth = commit(2);
    writer.prune(2);

    assertThat(fourth.sequence()).isEqualTo(4);
    assertThat(store.list(root)).containsExactly(fourth.path(), second.path());
    assertThat(names(root)).contains("damaged-checkpoint-0000000003");
    writer = new CheckpointWriter(folder, store, FINGERPRINT, new Retention(4, 0));
    writer.removeSuperseded();
    assertThat(commit(5).sequence()).as("never that of a superseded one").isEqualTo(5);
    writer.removeSuperseded();
    folder.close();
    assertThat(names(root)).containsExactly("checkpoint-0000000005", "checkpoint-7");
  }

  @Test
  public void aCheckpointStaysForAsLongAsAKeptOneUsesIt() throws IOException {
    Checkpoint used = commit(1);
    Checkpoint unused = commit(2);
    List<String> uses = List.of(used.path().getName());
    Checkpoint user = writer.commit(writer.begin("user"), 3, "{}", List.of(), null, uses);

    assertThat(store.open(user.path()).uses()).isEqualTo(uses);
    assertThat(writer.prune(1)).containsExactly(unused.path());
    commit(4);
    assertThat(writer.prune(1)).containsExactly(user.path(), used.path());
    assertThatThrownBy(() -> writer.commit(writer.begin("late"), 5, "{}", List.of(), null, uses))
        .isInstanceOf(DamagedCheckpointException.class);
  }

  @Test
  public void aChainIsPrunedOnlyAsAWholeAndIsDamagedWithoutALink() throws IOException {
    Checkpoint first = commit(1);
    Checkpoint second = increment(first);
    Checkpoint third = commit(3);
    Checkpoint fourth = increment(third);
    Checkpoint fifth = increment(fourth);

    assertThat(writer.prune(2)).isEmpty();
    assertThat(writer.prune(1)).containsExactly(second.path(), first.path());
    assertThat(store.chain(fifth.path())).containsExactly(third, fourth, fifth);
    fs.delete(fourth.path());
    assertThatThrownBy(() -> store.chain(fifth.path()))
        .isInstanceOf(DamagedCheckpointException.class)
        .hasMessageContainingAll(fourth.path().getName(), "missing");
  }

  @Test
  public void aWriteReplacesAndARemovalMayBeRepeated() throws IOException {
    folder.write("model", bytes("one"));
    folder.write("model", bytes("two"));
    assertThat(fs.read(new Path(root, "model"))).isEqualTo(bytes("two"));

    folder.remove("model");
    folder.remove("model");
    folder.close();
    assertThat(names(root)).isEmpty();
  }

  @Test
  public void refusesPathsOutsideItsCare() throws IOException {
    Path committed = commit(1).path();

    assertThatIllegalArgumentException().isThrownBy(() -> folder.remove(".."));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                new OutputPublisher(conf, root, folder)
                    .publishResult(
                        new FolderOwner("", Map.of(), null, Retention.NONE),
                        committed,
                        "model",
                        Map.of()));
    assertThatIllegalArgumentException().isThrownBy(() -> writer.discard(committed));
    assertThatIllegalArgumentException().isThrownBy(() -> writer.prune(0));
  }

  @Test
  public void aPredecessorFailsAndChangesNothing() throws IOException {
    Checkpoint first = commit(1);
    commit(2);
    Path pending = writer.begin("3");
    FencedFolder.takeOver(conf, root, attempt(2));
    Map<String, String> before = contents(root);
    // Not even a staging that some recursive create has brought back lets it in again.
    fs.makeFolders(pending);

    for (FencedFolder.Change change : changes(first, pending)) {
      assertThatIOException()
          .isThrownBy(change::run)
          .withMessageContaining("taken the folder over");
    }
    folder.close();
    assertThat(contents(root)).isEqualTo(before);
  }

  @Test
  public void aPredecessorFrozenInsideAChangeChangesNothingMore() throws IOException {
    int changes = changes(null, null).size();
    for (int change = 0; change < changes; change++) {
      int calls = 0;
      while (freezeInside(change, calls)) {
        calls++;
      }
      assertThat(calls).as("places to freeze in change %s", change).isPositive();
    }
  }

  @Test
  public void anEarlierAttemptCannotDisplaceALaterOne() throws IOException {
    FencedFolder tenth = FencedFolder.takeOver(conf, root, "appattempt_17_0001_10");

    assertThatIOException()
        .isThrownBy(() -> FencedFolder.takeOver(conf, root, "appattempt_17_0001_9"));
    tenth.write("_SUCCESS", new byte[0]);
    assertThat(names(root)).containsExactly("_SUCCESS", "_attempt-appattempt_17_0001_10");
    FencedFolder.takeOver(conf, root, "appattempt_17_0002_000001");
    assertThatIOException().isThrownBy(() -> tenth.remove("_SUCCESS"));
  }

  @Test
  public void anAttemptFrozenInsideItsTakeOverCannotDisplaceALaterOne() throws IOException {
    for (int calls = 0; calls < 3; calls++) {
      Path contested = newRoot();
      FencedFolder.takeOver(conf, contested, attempt(1));
      FreezingConfiguration freezing = new FreezingConfiguration(conf);
      freezing.freezeAfter(calls, () -> FencedFolder.takeOver(conf, contested, attempt(3)));

      assertThatIOException()
          .isThrownBy(
              () ->
                  FencedFolder.takeOver(freezing, contested, attempt(2))
                      .write("_SUCCESS", new byte[0]));
      assertThat(names(contested)).containsExactly("_attempt-" + attempt(3));
    }
  }

  @Test
  public void aFolderNamesItsLatestOwner() throws IOException {
    Path dir = newRoot();
    assertThat(FolderOwner.read(conf, dir)).isEmpty();
    assertThat(store.list(dir)).isEmpty();
    FolderOwner second = new FolderOwner("application_17_0002", FINGERPRINT, null, Retention.NONE);
    new FolderOwner("application_17_0001", Map.of(), null, Retention.NONE).write(conf, dir);
    second.write(conf, dir);

    assertThat(FolderOwner.read(conf, dir)).contains(second);
    assertThat(names(dir)).containsExactly(FolderOwner.FILE);
    assertThat(fs.status(dir).getPermission()).hasToString("rwxr-xr-x");
  }

  @Test
  public void aMarkThatMayHoldASecretIsItsOwnersAlone() throws IOException {
    Path mark = new Path(root, FolderOwner.FILE);
    new FolderOwner("application_17_0001", FINGERPRINT, null, Retention.NONE).write(conf, root);
    assertThat(fs.status(mark).getPermission()).hasToString("rw-r--r--");

    for (String command : List.of("[\"train\",\"--api-key\",\"k\"]", "db://me:k@host")) {
      new FolderOwner("application_17_0001", Map.of("The command", command), null, Retention.NONE)
          .write(conf, root);
      assertThat(fs.status(mark).getPermission()).hasToString("rw-------");
    }
  }

  @Test
  public void aPrivateFolderLeavesItsNewParentsOpen() throws IOException {
    Path deep = new Path(root, "scores/day/checkpoints");
    Folders.makePrivate(fs.hadoop(), deep);

    assertThat(fs.status(deep).getPermission()).hasToString("rwx------");
    assertThat(fs.status(new Path(root, "scores")).getPermission()).hasToString("rwxr-xr-x");
  }

  @Test
  public void aFolderThatWasRemovedIsNotBlamedOnAnotherMaster() throws IOException {
    FencedFolder successor = FencedFolder.takeOver(conf, root, attempt(2));
    assertThat(folder.wasRemoved()).isFalse();
    assertThat(successor.wasRemoved()).isFalse();

    fs.delete(root);
    assertThat(successor.wasRemoved()).isTrue();
    assertThatThrownBy(() -> successor.scratch("export"))
        .isInstanceOf(FolderRemovedException.class)
        .hasMessageContaining(root + " was removed");
  }

  @Test
  public void whatOnlyLooksLikeWeftsOwnIsNeverRemoved() throws IOException {
    fs.makeFolders(new Path(root, "_attempt-1"));
    Path lookAlike = new Path(root, "checkpoint-0000000001");
    fs.makeFolders(lookAlike);
    fs.write(new Path(lookAlike, "mine"), bytes("mine"));
    fs.write(new Path(commit(1).path(), "notes"), bytes("mine"));
    commit(2);

    writer.prune(1);
    try (FencedFolder next = FencedFolder.takeOver(conf, root, attempt(2))) {
      new CheckpointWriter(next, store, FINGERPRINT, new Retention(3, 0)).removeSuperseded();
    }

    assertThat(names(root))
        .containsExactly(
            "_attempt-1", "damaged-checkpoint-0000000001", "damaged-checkpoint-0000000002");
    assertThat(names(new Path(root, "damaged-checkpoint-0000000001"))).containsExactly("mine");
    assertThat(names(new Path(root, "damaged-checkpoint-0000000002"))).contains("notes");
  }

  @Test
  public void theCheckpointOfAFinishedResultIsNotPruned() throws IOException {
    commit(1);
    Checkpoint ofResult = commit(2);
    writer =
        new CheckpointWriter(folder, store, FINGERPRINT, new Retention(0, ofResult.sequence()));
    commit(3);
    Checkpoint newest = commit(4);
    writer.prune(1);

    assertThat(store.list(root)).containsExactly(newest.path(), ofResult.path());
  }

  @Test
  public void theBestCheckpointStaysBesideTheNewestUntilAnotherIsBest() throws IOException {
    Checkpoint first = commit(1);
    Checkpoint best = commit(2);
    Checkpoint third = commit(3);
    Checkpoint newest = commit(4);

    assertThat(writer.prune(1, best.path())).containsExactly(third.path(), first.path());
    assertThat(store.list(root)).containsExactly(newest.path(), best.path());
    store.verify(store.open(best.path()));
    assertThat(writer.prune(1, newest.path())).containsExactly(best.path());
  }

  Checkpoint commit(long step) throws IOException {
    Path pending = writer.begin("step-" + step);
    StoredFile a = store.write(pending, "a", out -> out.write(bytes("123456789")));
    StoredFile b = store.write(pending, "b", out -> out.write(new byte[200_000]));
    return writer.commit(pending, step, STATE, List.of(a, b), null);
  }

  private Checkpoint increment(Checkpoint base) throws IOException {
    long step = base.step() + 1;
    return writer.commit(writer.begin("step-" + step), step, STATE, List.of(), base.path());
  }

  void assertDamaged(Checkpoint checkpoint, Path file, String problem) {
    assertThatThrownBy(() -> store.verify(store.open(checkpoint.path())))
        .isInstanceOf(DamagedCheckpointException.class)
        .hasMessageContainingAll(file.toString(), problem);
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  private List<FencedFolder.Change> changes(Checkpoint first, Path pending) {
    return List.of(
        () -> writer.commit(pending, 3, STATE, List.of(), null),
        () -> writer.prune(1),
        () -> writer.setAside(first.path()),
        () -> writer.begin("4"),
        () -> writer.discard(pending),
        () ->
            new CheckpointWriter(folder, store, FINGERPRINT, new Retention(2, 0))
                .removeSuperseded(),
        () -> folder.write("mark", bytes("new")),
        () ->
            new OutputPublisher(conf, root, folder)
                .publishResult(
                    new FolderOwner("", Map.of(), null, Retention.NONE),
                    pending,
                    "model",
                    Map.of()),
        () -> folder.remove("mark"));
  }

  /** Returns false if the change ends before that many calls. */
  private boolean freezeInside(int change, int calls) throws IOException {
    root = newRoot();
    FreezingConfiguration freezing = new FreezingConfiguration(conf);
    folder = FencedFolder.takeOver(freezing, root, attempt(1));
    writer = new CheckpointWriter(folder, store, FINGERPRINT, Retention.NONE);
    Checkpoint first = writer.commit(writer.begin("1"), 1, STATE, List.of(), null);
    writer.commit(writer.begin("2"), 2, STATE, List.of(), null);
    folder.write("mark", new byte[0]);
    Path pending = writer.begin("3");
    Map<String, String> atTakeOver = new TreeMap<>();
    freezing.freezeAfter(
        calls,
        () -> {
          FencedFolder next = FencedFolder.takeOver(conf, root, attempt(2));
          new OutputPublisher(conf, root, next).finishInterrupted();
          atTakeOver.putAll(contents(root));
        });

    IOException failure = catchIOException(changes(first, pending).get(change)::run);
    if (atTakeOver.isEmpty()) {
      assertThat(failure).isNull();
      return false;
    }
    assertThat(contents(root)).as("change %s, call %s", change, calls).isEqualTo(atTakeOver);
    for (Path checkpoint : store.list(root)) {
      store.verify(store.open(checkpoint));
    }
    return true;
  }

  private static String attempt(int number) {
    return "appattempt_17_0001_00000" + number;
  }

  private List<String> names(Path dir) throws IOException {
    return fs.list(dir).stream().map(entry -> entry.getPath().getName()).sorted().toList();
  }

  /** Returns every path below a folder, with its length. */
  private Map<String, String> contents(Path dir) throws IOException {
    Map<String, String> contents = new TreeMap<>();
    for (FileStatus entry : fs.list(dir)) {
      contents.put(entry.getPath().toString(), entry.isFile() ? entry.getLen() + " B" : "folder");
      if (entry.isDirectory()) {
        contents.putAll(contents(entry.getPath()));
      }
    }
    return contents;
  }
}
