package io.weft.client.staging;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import io.weft.client.ClientFixture;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.Rule;
import org.junit.Test;

public class FileCacheTest {
  @Rule public final ClientFixture client = new ClientFixture();

  @Test
  public void theCacheHoldsOneCopyOfAContentUntilItIsLongUnused() throws IOException {
    FileCache cache = FileCache.of(client.config("--cache-dir", client.path("cache")));
    FileStatus first = put(cache, new File(client.write("a.tgz", "same")), ".tgz");
    client.write("cache/notes.used", "not Weft's");

    // Two statuses are equal if their paths are, so only the time shows a second upload.
    cache.fs().setTimes(first.getPath(), 1000, -1);
    FileStatus second = put(cache, new File(client.write("b.tgz", "same")), ".tgz");
    assertThat(second).isEqualTo(first);
    assertThat(second.getModificationTime()).isEqualTo(1000);
    assertThat(put(cache, new File(client.write("a.tgz", "changed")), ".tgz")).isNotEqualTo(first);
    cache.evict(Instant.now().plus(Duration.ofDays(29)));
    assertThat(cache.fs().exists(first.getPath())).isTrue();
    cache.evict(Instant.now().plus(Duration.ofDays(31)));
    assertThat(client.file("cache").list()).containsExactly("notes.used");
  }

  private static FileStatus put(FileCache cache, File file, String ending) throws IOException {
    ByteSource content = MoreFiles.asByteSource(file.toPath());
    return cache.put(content, content.hash(Hashing.sha256()), ending);
  }

  @Test
  public void aFolderThatIsAnothersOrOpenToOthersIsNotSafe() throws IOException {
    FileSystem fs = FileSystem.getLocal(new Configuration());
    FileCache shared = new FileCache(fs, new Path(client.path("shared")));
    String user = System.getProperty("user.name");
    assertThat(shared.isSafeFor(user)).isTrue();
    assertThat(shared.isSafeFor("another")).isFalse();

    fs.setPermission(shared.folder(), new FsPermission((short) 01777));
    assertThat(shared.isSafeFor(user)).isFalse();
  }
}
