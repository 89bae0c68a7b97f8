package io.weft.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.api.Target;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.junit.rules.TemporaryFolder;

/** A folder of input files, read through a file system that counts and can be made to fail. */
final class Inputs extends TemporaryFolder {
  final WatchedConfiguration conf = new WatchedConfiguration();
  private final CompressionCodecFactory codecs = new CompressionCodecFactory(conf);
  private final List<ParsedCache> caches = new ArrayList<>();

  /** Carries a test's counters to the file systems made from it. */
  static final class WatchedConfiguration extends Configuration {
    long bytesRead;
    int opens;
    long failAfterBytes = Long.MAX_VALUE;

    WatchedConfiguration() {
      super(false);
      set("fs.file.impl", WatchedFileSystem.class.getName());
      setBoolean("fs.file.impl.disable.cache", true);
    }
  }

  /** The local disk, watched. */
  static final class WatchedFileSystem extends RawLocalFileSystem {
    @Override
    public FSDataInputStream open(Path path, int bufferSize) throws IOException {
      WatchedConfiguration watch = (WatchedConfiguration) getConf();
      watch.opens++;
      return new FSDataInputStream(new WatchedStream(super.open(path, bufferSize), watch));
    }
  }

  private static final class WatchedStream extends FSInputStream {
    private final FSDataInputStream in;
    private final WatchedConfiguration watch;

    WatchedStream(FSDataInputStream in, WatchedConfiguration watch) {
      this.in = in;
      this.watch = watch;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (watch.bytesRead >= watch.failAfterBytes) {
        throw new IOException("the disk is away");
      }
      int count = in.read(into, offset, length);
      watch.bytesRead += Math.max(0, count);
      return count;
    }

    @Override
    public void seek(long position) throws IOException {
      in.seek(position);
    }

    @Override
    public long getPos() throws IOException {
      return in.getPos();
    }

    @Override
    public boolean seekToNewSource(long position) {
      return false;
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }

  java.nio.file.Path local(String name) {
    return getRoot().toPath().resolve(name);
  }

  Path path(String name) {
    return new Path(local(name).toString());
  }

  /** Writes text, compressed if the name says so. */
  void write(String name, String text) throws IOException {
    writeBytes(name, encode(name, text));
  }

  void writeBytes(String name, byte[] bytes) throws IOException {
    Files.createDirectories(local(name).getParent());
    Files.write(local(name), bytes);
  }

  byte[] encode(String name, String text) throws IOException {
    CompressionCodec codec = codecs.getCodec(path(name));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = codec == null ? bytes : codec.createOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  InputPlan plan(int lanes, String... names) throws IOException {
    return InputPlan.list(conf, Arrays.stream(names).map(this::path).toList(), lanes);
  }

  ParsedCache cache(long memoryBytes) {
    ParsedCache cache = new ParsedCache(memoryBytes, local("_spill"));
    caches.add(cache);
    return cache;
  }

  Dataset dataset(InputPlan plan, Target target) {
    return new Dataset(plan, conf, target, cache(Long.MAX_VALUE), () -> {});
  }

  /** A dataset with small blocks, so that little input makes many. */
  Dataset dataset(InputPlan plan, long memoryBytes, int blockBytes) {
    return new Dataset(plan, conf, Target.REGRESSION, cache(memoryBytes), () -> {}, blockBytes);
  }

  /** Every row of the input as text, lane by lane. */
  List<String> rows(Target target, int lanes, String name) throws IOException {
    Dataset dataset = dataset(plan(lanes, name), target);
    dataset.hold(IntStream.range(0, lanes).toArray());
    List<String> rows = new ArrayList<>();
    for (int lane = 0; lane < lanes; lane++) {
      rows.addAll(epoch(dataset, lane, 1, 0));
    }
    return rows;
  }

  static List<String> epoch(Dataset dataset, int lane, long seed, int epoch) throws IOException {
    int[] blockRows = dataset.survey(lane).blockRows();
    Rows rows = new Rows();
    dataset.read(lane, blockRows, seed, epoch, 0, Arrays.stream(blockRows).sum(), rows);
    return text(rows);
  }

  static List<String> text(Rows rows) {
    List<String> lines = new ArrayList<>();
    for (int row = 0; row < rows.size(); row++) {
      StringBuilder line = new StringBuilder().append(rows.label(row));
      if (rows.weight(row) != 1) {
        line.append(':').append(rows.weight(row));
      }
      for (int entry = rows.start(row); entry < rows.end(row); entry++) {
        line.append(' ').append(rows.key(entry)).append(':').append(rows.value(entry));
      }
      lines.add(line.toString());
    }
    return lines;
  }

  /** Distinct rows, spelled as {@link #text} spells them. */
  static String numbered(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(i -> "1.0 " + i + ":1.0\n")
        .collect(Collectors.joining());
  }

  @Override
  protected void after() {
    caches.forEach(IOUtils::closeStream);
    super.after();
  }
}
