package io.weft.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class ClusterFolderTest {
  @Rule public final TemporaryFolder temp = new TemporaryFolder();

  @Test
  public void refusesAFolderInUse() throws IOException {
    try (ClusterFolder first = ClusterFolder.claim(root())) {
      first.publishConf(Files.createDirectory(first.own("draft")));
      assertThatThrownBy(() -> ClusterFolder.claim(root())).hasMessageContaining("is running");
      assertThat(first.conf()).exists();
    }
    assertThat(root().resolve("conf")).doesNotExist();
  }

  @Test
  public void clearsOnlyItsOwnFilesAndFollowsNoLink() throws IOException {
    Path users = temp.newFolder("data").toPath();
    Path kept = Files.createFile(users.resolve("rows"));
    try (ClusterFolder first = ClusterFolder.claim(root())) {
      Files.createSymbolicLink(first.own("link"), users);
    }
    try (ClusterFolder second = ClusterFolder.claim(root())) {
      assertThat(second.own("link")).doesNotExist();
    }
    assertThat(kept).exists();
  }

  @Test
  public void refusesAConfThatItDidNotMake() throws IOException {
    Path conf = temp.newFolder("conf").toPath();
    assertThatThrownBy(() -> ClusterFolder.claim(root())).hasMessageContaining("Move it away");
    assertThat(conf).exists();
  }

  @Test
  public void refusesAPathThatHadoopWouldSplit() {
    assertThatThrownBy(() -> ClusterFolder.claim(root().resolve("a,b")))
        .hasMessageContaining("\",\"");
  }

  private Path root() {
    return temp.getRoot().toPath();
  }
}
