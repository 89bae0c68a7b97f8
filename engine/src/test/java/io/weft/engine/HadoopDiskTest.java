package io.weft.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.CheckpointWriter;
import io.weft.checkpoint.FencedFolder;
import io.weft.checkpoint.Retention;
import io.weft.core.Json;
import io.weft.core.storage.ContentReader;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.storage.StoredFile;
import io.weft.core.task.Disk;
import io.weft.core.training.TrainingPosition;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** A server's view of checkpoints, on the local file system. */
public class HadoopDiskTest {
  private static final TrainingPosition POSITION =
      new TrainingPosition(List.of(3L, (1L << 53) + 1), 7, List.of(40L), List.of(0.1));

  @Rule public final TemporaryFolder temp = new TemporaryFolder();

  private final Configuration conf = new Configuration(false);
  private final CheckpointStore store = new CheckpointStore(conf);
  private final Disk disk = new HadoopDisk(() -> conf);
  private final List<StoredFile> parts = new ArrayList<>();
  private Path checkpoint;

  @Before
  public void commitTwoFiles() throws IOException {
    try (FencedFolder folder =
        FencedFolder.takeOver(conf, new Path(temp.getRoot().toURI()), "appattempt_1_0001_1")) {
      CheckpointWriter writer = new CheckpointWriter(folder, store, Map.of(), Retention.NONE);
      Path pending = writer.begin("1");
      parts.add(disk.write(pending.toString(), "a", out -> out.write("123456789".getBytes(UTF_8))));
      parts.add(disk.write(pending.toString(), "b", out -> out.write("other".getBytes(UTF_8))));
      List<StoredFile> files = parts;
      checkpoint = writer.commit(pending, 7, Json.write(POSITION), files, null).path();
    }
  }

  @Test
  public void aPartHasItsLengthAndItsCrc32c() {
    assertThat(parts.get(0)).isEqualTo(new StoredFile("a", 9, "e3069283"));
  }

  @Test
  public void onlyTheWantedFilesAreReadAndThePositionComesBack() throws IOException {
    Files.delete(local("a"));
    List<String> read = new ArrayList<>();
    TrainingPosition position =
        disk.read(
            checkpoint.toString(),
            "b"::equals,
            in -> read.add(new String(in.readAllBytes(), UTF_8)));
    assertThat(read).containsExactly("other");
    assertThat(position).isEqualTo(POSITION);
  }

  @Test
  public void aChangedCutOrMissingFileIsDamageWhateverTheReaderMadeOfIt() throws IOException {
    for (String content : List.of("123456780", "1234")) {
      Files.writeString(local("a"), content);
      assertDamaged(in -> {});
      assertDamaged(
          in -> {
            throw new IndexOutOfBoundsException();
          });
    }
    Files.delete(local("a"));
    assertDamaged(in -> {});
    Files.delete(local("manifest.json"));
    assertDamaged(in -> {});
  }

  @Test
  public void aReadersRefusalOfAWholeFileIsNotDamage() {
    IOException refusal = new IOException("another model");
    assertThatThrownBy(
            () ->
                disk.read(
                    checkpoint.toString(),
                    name -> true,
                    in -> {
                      throw refusal;
                    }))
        .isSameAs(refusal);
  }

  private void assertDamaged(ContentReader reader) {
    assertThatThrownBy(() -> disk.read(checkpoint.toString(), name -> true, reader))
        .isInstanceOf(DamagedCheckpointException.class)
        .hasMessageContaining(checkpoint.getName());
  }

  private java.nio.file.Path local(String name) {
    return temp.getRoot().toPath().resolve(checkpoint.getName()).resolve(name);
  }

  @Test
  public void anIncrementIsReadAfterItsBaseAndHasThePosition() throws IOException {
    TrainingPosition later = new TrainingPosition(List.of(4L, 5L), 9, List.of(50L), List.of(0.2));
    List<String> read = new ArrayList<>();

    TrainingPosition position =
        disk.read(
            commitIncrement(later).toString(),
            "b"::equals,
            in -> read.add(new String(in.readAllBytes(), UTF_8)));

    assertThat(read).containsExactly("other", "changes");
    assertThat(position).isEqualTo(later);
  }

  @Test
  public void noIncrementIsCommittedOnABaseThatHasLostAFile() throws IOException {
    Files.delete(local("a"));

    assertThatThrownBy(() -> commitIncrement(POSITION))
        .isInstanceOf(DamagedCheckpointException.class);
    assertThat(store.list(checkpoint.getParent())).containsExactly(checkpoint);
  }

  private Path commitIncrement(TrainingPosition position) throws IOException {
    try (FencedFolder folder =
        FencedFolder.takeOver(conf, checkpoint.getParent(), "appattempt_1_0001_2")) {
      CheckpointWriter writer = new CheckpointWriter(folder, store, Map.of(), Retention.NONE);
      Path pending = writer.begin("2");
      StoredFile file = store.write(pending, "b", out -> out.write("changes".getBytes(UTF_8)));
      return writer
          .commit(pending, position.updates(), Json.write(position), List.of(file), checkpoint)
          .path();
    }
  }
}
