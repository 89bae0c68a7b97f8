package io.weft.checkpoint;

import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.storage.ContentReader;
import io.weft.core.storage.DamagedCheckpointException;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The contract on {@code file://}, and what does not depend on the file system. */
public class LocalCheckpointTest extends FileSystemContract {
  @Rule public final TemporaryFolder temporary = new TemporaryFolder();

  @Override
  Configuration configuration() {
    return new Configuration();
  }

  @Override
  Path newRoot() throws IOException {
    return new Path(new File(temporary.newFolder(), "job").getPath());
  }

  @Test
  public void checksWhatAReaderLeavesUnread() throws IOException {
    Checkpoint checkpoint = commit(1);
    List<ContentReader> readers =
        List.of(in -> {}, InputStream::close, in -> in.skipNBytes(150_000));
    for (ContentReader reader : readers) {
      store.read(checkpoint, "b", reader);
    }
    byte[] changed = new byte[200_000];
    changed[changed.length - 1] = 1;
    fs.write(new Path(checkpoint.path(), "b"), changed);

    for (ContentReader reader : readers) {
      assertThatThrownBy(() -> store.read(checkpoint, "b", reader))
          .isInstanceOf(DamagedCheckpointException.class);
    }
  }

  @Test
  public void aReadersFailureIsDamageOnlyIfTheFileIsDamaged() throws IOException {
    Checkpoint checkpoint = commit(1);
    List<ContentReader> readers =
        List.of(
            in -> new DataInputStream(in).readFully(new byte[10]),
            in -> in.read(new byte[-in.read()]),
            in -> in.read(new byte[Integer.MAX_VALUE]));
    for (ContentReader reader : readers) {
      assertThatThrownBy(() -> store.read(checkpoint, "a", reader))
          .isNotInstanceOf(DamagedCheckpointException.class);
    }
    fs.write(new Path(checkpoint.path(), "a"), bytes("923456789"));

    for (ContentReader reader : readers) {
      assertThatThrownBy(() -> store.read(checkpoint, "a", reader))
          .isInstanceOf(DamagedCheckpointException.class);
    }
  }

  @Test
  public void explainsAnUnreadableOrNewerOwnerFile() throws IOException {
    for (String junk : List.of("", "{", "[]", "{}", "{\"version\": 1}")) {
      folder.write(FolderOwner.FILE, bytes(junk));
      assertThatIOException()
          .isThrownBy(() -> FolderOwner.read(conf, root))
          .withMessageContaining("is unreadable");
    }
    folder.write(FolderOwner.FILE, bytes("{\"version\": 2}"));
    assertThatIOException()
        .isThrownBy(() -> FolderOwner.read(conf, root))
        .withMessageContaining("format version 2");
  }
}
