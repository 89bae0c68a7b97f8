package io.weft.core.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class InputFileSystemsTest {
  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  private final Configuration conf = new Configuration();

  @Test
  public void aLocalFileIsStillCheckedAgainstItsChecksumFile() throws IOException {
    File file = new File(scratch.getRoot(), "part-0");
    Path path = new Path(file.toURI());
    try (OutputStream out = FileSystem.getLocal(conf).create(path)) {
      out.write("rows".getBytes(UTF_8));
    }
    assertThat(read(path)).isEqualTo("rows");

    Files.writeString(file.toPath(), "rowz");
    assertThatThrownBy(() -> read(path)).isInstanceOf(ChecksumException.class);
  }

  @Test
  public void aClassThatTheClusterNamesIsTaken() throws IOException {
    conf.set("fs.file.impl", RawLocalFileSystem.class.getName());
    conf.setBoolean("fs.file.impl.disable.cache", true);
    assertThat(InputFileSystems.of(new Path("file:///"), conf))
        .isInstanceOf(RawLocalFileSystem.class);
  }

  private String read(Path path) throws IOException {
    try (InputStream in = InputFileSystems.of(path, conf).open(path)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
