package io.weft.client.job;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import io.weft.client.ClientFixture;
import io.weft.client.staging.FileCache;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.junit.Rule;
import org.junit.Test;

/** What is refused of a user's own program, and what is uploaded for it. */
public class ProgramJobTest {
  @Rule public final ClientFixture client = new ClientFixture();

  @Test
  public void whatCannotWorkIsRefusedWithItsCause() {
    refused("No command follows", "--");
    refused("needs a command", "--framework", "pytorch");
    refused("--archives FILE#env", "--", "env/bin/python", "train.py");
    refused("has no servers", "--framework", "pytorch", "--servers", "1", "--", "true");
    refused("one number", "--workers", "1:2", "--", "true");
    refused("both a --model and a command", "--model", "fm", "--", "true");
    refused("2 lines for 3 ranks", "--input", client.path("data"), "--workers", "3", "--", "true");
    refused(
        "1 file for 2 ranks", "--input", client.path("data"), "--format", "files", "--", "true");
    refused("not a name inside", "--checkpoint-file", "../snapshot.pt", "--", "true");
  }

  @Test
  public void theCacheHoldsOneCopyOfAContentUntilItIsLongUnused() throws IOException {
    FileCache cache = FileCache.of(client.config("--cache-dir", client.path("cache")));
    FileStatus first = put(cache, new File(client.write("a.tgz", "same")), ".tgz");
    client.write("cache/notes.used", "not Weft's");

    assertThat(put(cache, new File(client.write("b.tgz", "same")), ".tgz")).isEqualTo(first);
    assertThat(put(cache, new File(client.write("a.tgz", "changed")), ".tgz")).isNotEqualTo(first);
    cache.evict(Instant.now().plus(Duration.ofDays(29)));
    assertThat(cache.fs().exists(first.getPath())).isTrue();
    cache.evict(Instant.now().plus(Duration.ofDays(31)));
    assertThat(client.file("cache").list()).containsExactly("notes.used");
  }

  private void refused(String message, String... args) {
    assertThat(
            client.run(
                Stream.concat(Stream.of("submit", "--output", client.path("out")), Stream.of(args))
                    .toArray(String[]::new)))
        .isEqualTo(2);
    assertThat(client.err()).contains(message);
  }

  private static FileStatus put(FileCache cache, File file, String ending) throws IOException {
    return cache.put(file, MoreFiles.asByteSource(file.toPath()).hash(Hashing.sha256()), ending);
  }
}
