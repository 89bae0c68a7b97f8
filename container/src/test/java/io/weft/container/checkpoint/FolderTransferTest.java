package io.weft.container.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.weft.checkpoint.Checkpoint;
import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.CheckpointWriter;
import io.weft.checkpoint.FencedFolder;
import io.weft.checkpoint.Retention;
import io.weft.core.control.Assignment.Transfer;
import io.weft.core.control.TaskState;
import io.weft.core.storage.StoredFile;
import io.weft.engine.HadoopDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** What is uploaded of a folder, and what comes back, on a local file system. */
public class FolderTransferTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final Configuration conf = new Configuration();
  private final CheckpointTransfer files =
      new CheckpointTransfer(new HadoopDisk(() -> conf), () -> {});
  private CheckpointWriter writer;
  private String newest;
  private int tries;

  @Before
  public void takeTheCheckpointFolder() throws IOException {
    FencedFolder fenced =
        FencedFolder.takeOver(
            conf, new org.apache.hadoop.fs.Path(folder.newFolder().toURI()), "appattempt_1_1_1");
    writer = new CheckpointWriter(fenced, new CheckpointStore(conf), Map.of(), Retention.NONE);
  }

  @Test
  public void aSmallFileThatStaysDoesNotKeepALargeOneThatIsGone() throws IOException {
    Path local = folder.newFolder().toPath();
    FolderTransfer first = new FolderTransfer(files, "out", 0);
    write(local, "out/notes", "small");
    write(local, "out/1.ckpt", "1".repeat(1000));
    commit(step -> List.of(first.uploadAll(local, step)));

    write(local, "out/2.ckpt", "2".repeat(1000));
    assertThat(commit(step -> List.of(first.uploadAll(local, step))).files())
        .extracting(StoredFile::name)
        .containsExactly("file-0-0", "folder-0.json");
    Files.delete(local.resolve("out/1.ckpt"));
    Files.createSymbolicLink(local.resolve("out/last.ckpt"), Path.of("2.ckpt"));
    assertThat(commit(step -> List.of(first.uploadAll(local, step))).uses())
        .containsExactly("checkpoint-0000000002");

    writer.prune(1);
    Path restored = folder.newFolder().toPath();
    new FolderTransfer(files, "out", 0).restore(newest, restored);
    assertThat(restored.resolve("out").toFile().list())
        .containsExactlyInAnyOrder("notes", "2.ckpt", "last.ckpt");
    assertThat(restored.resolve("out/last.ckpt")).isSymbolicLink().hasContent("2".repeat(1000));
    assertThat(Files.getLastModifiedTime(restored.resolve("out/notes")).toMillis())
        .isEqualTo(Files.getLastModifiedTime(local.resolve("out/notes")).toMillis());
  }

  @Test
  public void aShardThatIsWrittenAgainReplacesTheOneThatRankZeroCarriesOn() throws IOException {
    for (String text : List.of("old", "newer")) {
      List<Path> locals = List.of(folder.newFolder().toPath(), folder.newFolder().toPath());
      List<FolderTransfer> ranks =
          List.of(new FolderTransfer(files, "out", 0), new FolderTransfer(files, "out", 1));
      for (int rank = 0; rank < 2; rank++) {
        if (newest != null) {
          ranks.get(rank).restore(newest, locals.get(rank));
        }
        write(locals.get(rank), "out/ckpt-0/shard-" + rank, text);
      }
      commit(
          step -> {
            TaskState.Transferred first = ranks.get(0).uploadAll(locals.get(0), step);
            assertThat(first.folderFiles()).containsExactly("out/ckpt-0/shard-0");
            return List.of(
                ranks.get(1).upload(locals.get(1), Set.of("out/ckpt-0/shard-1"), step), first);
          });
    }

    Path restored = folder.newFolder().toPath();
    FolderTransfer first = new FolderTransfer(files, "out", 0);
    first.restore(newest, restored);
    assertThat(restored.resolve("out/ckpt-0/shard-1")).hasContent("newer");
    assertThat(first.restored(false)).containsExactly("out/ckpt-0/shard-1");
  }

  private interface Uploads {
    List<TaskState.Transferred> run(Transfer.Step step) throws IOException;
  }

  private Checkpoint commit(Uploads uploads) throws IOException {
    var pending = writer.begin(Integer.toString(++tries));
    List<TaskState.Transferred> sent =
        uploads.run(new Transfer.Step(tries, pending.toString(), tries, newest, List.of()));
    Checkpoint committed =
        writer.commit(
            pending,
            tries,
            "{}",
            sent.stream().flatMap(each -> each.parts().stream()).toList(),
            null,
            sent.stream().flatMap(each -> each.uses().stream()).toList());
    newest = committed.path().toString();
    return committed;
  }

  private static void write(Path parent, String name, String text) throws IOException {
    MoreFiles.createParentDirectories(parent.resolve(name));
    Files.writeString(parent.resolve(name), text);
  }
}
