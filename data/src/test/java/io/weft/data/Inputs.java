package io.weft.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.lzo.LzoHadoopStreams;
import io.airlift.compress.lzo.LzopHadoopStreams;
import io.airlift.compress.zstd.ZstdHadoopStreams;
import io.weft.api.ColumnType;
import io.weft.api.Target;
import io.weft.core.features.Column;
import io.weft.core.features.LaneProfile;
import io.weft.core.settings.InputFormat;
import io.weft.data.cache.Dataset;
import io.weft.data.cache.LaneSurvey;
import io.weft.data.cache.ParsedCache;
import io.weft.data.format.ReadOptions;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Scan;
import io.weft.data.schema.Cell;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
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
public final class Inputs extends TemporaryFolder {
  public static final Dataset.Rules STRICT = new Dataset.Rules(0, false);

  public final WatchedConfiguration conf = new WatchedConfiguration();
  private final CompressionCodecFactory codecs = new CompressionCodecFactory(conf);
  private final List<ParsedCache> caches = new ArrayList<>();
  private final Map<Dataset, Schema> schemas = new HashMap<>();

  /** Carries a test's counters to the file systems made from it. */
  public static final class WatchedConfiguration extends Configuration {
    public long bytesRead;
    public int opens;
    public int reads;
    public long failAfterBytes = Long.MAX_VALUE;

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
      watch.reads++;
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

  public java.nio.file.Path local(String name) {
    return getRoot().toPath().resolve(name);
  }

  public Path path(String name) {
    return new Path(local(name).toString());
  }

  /** Writes text, compressed if the name says so. */
  public void write(String name, String text) throws IOException {
    writeBytes(name, encode(name, text));
  }

  public void writeBytes(String name, byte[] bytes) throws IOException {
    Files.createDirectories(local(name).getParent());
    Files.write(local(name), bytes);
  }

  public byte[] encode(String name, String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = compressing(name, bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  /** Hadoop's own codecs, except those that need a library which may be absent. */
  private OutputStream compressing(String name, OutputStream out) throws IOException {
    CompressionCodec codec = codecs.getCodec(path(name));
    return switch (name.substring(name.lastIndexOf('.') + 1)) {
      case "zst" -> new ZstdHadoopStreams().createOutputStream(out);
      case "lz4" -> new Lz4HadoopStreams().createOutputStream(out);
      case "lzo" -> new LzopHadoopStreams().createOutputStream(out);
      case "lzo_deflate" -> new LzoHadoopStreams().createOutputStream(out);
      default -> codec == null ? out : codec.createOutputStream(out);
    };
  }

  public InputPlan plan(int lanes, String... names) throws IOException {
    return InputPlan.list(
        conf,
        Arrays.stream(names).map(this::path).toList(),
        lanes,
        reading(Target.REGRESSION, ""),
        null,
        true);
  }

  public InputPlan plan(Target target, int lanes, String name, String options) throws IOException {
    return carried(
        InputPlan.list(conf, List.of(path(name)), lanes, reading(target, options), null, true));
  }

  public InputPlan planAs(Schema known, boolean labelled, int lanes, String name, String options)
      throws IOException {
    return carried(
        InputPlan.list(
            conf,
            List.of(path(name)),
            lanes,
            reading(Target.REGRESSION, options),
            known,
            labelled));
  }

  /**
   * Options such as {@code label=y ignore=1-2,x no-header}. Keys are by place unless {@code
   * by-name} is among them, and {@code first-release} reads as 0.1.0 did.
   */
  static ReadOptions reading(Target target, String options) {
    Map<String, String> given = new HashMap<>();
    for (String option : options.split(" ")) {
      given.put(option.replaceAll("=.*", ""), option.replaceAll("^[^=]*=?", ""));
    }
    Function<String, List<String>> list =
        key -> Splitter.on(',').omitEmptyStrings().splitToList(given.getOrDefault(key, ""));
    return new ReadOptions(
        target,
        given.containsKey("format") ? InputFormat.valueOf(given.get("format")) : null,
        given.get("delimiter"),
        !given.containsKey("no-header"),
        given.get("label"),
        given.get("weight"),
        list.apply("categorical"),
        list.apply("ignore"),
        list.apply("id"),
        new ReadOptions.Typing(
            list.apply("numeric"),
            given.containsKey("missing") ? list.apply("missing") : null,
            given.get("group"),
            given.containsKey("by-name") ? KeyScheme.NAME : KeyScheme.PLACE,
            false,
            given.containsKey("first-release")));
  }

  /** The plan as a worker gets it. */
  private static InputPlan carried(InputPlan plan) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    plan.write(bytes);
    return InputPlan.read(new ByteArrayInputStream(bytes.toByteArray()));
  }

  /** Copies a file that pyarrow or Spark wrote. */
  public byte[] fixture(String name) throws IOException {
    try (InputStream in = Inputs.class.getResourceAsStream(name)) {
      byte[] bytes = in.readAllBytes();
      writeBytes(name, bytes);
      return bytes;
    }
  }

  public ParsedCache cache(long memoryBytes) {
    ParsedCache cache = new ParsedCache(memoryBytes, local("_spill"));
    caches.add(cache);
    return cache;
  }

  public Dataset dataset(InputPlan plan) {
    return dataset(plan, STRICT);
  }

  public Dataset dataset(InputPlan plan, Dataset.Rules rules) {
    Dataset dataset = new Dataset(plan, conf, cache(Long.MAX_VALUE), rules, () -> {});
    schemas.put(dataset, plan.schema());
    dataset.hold(IntStream.range(0, plan.lanes()).toArray());
    return dataset;
  }

  /** A dataset with small blocks, so that little input makes many. */
  public Dataset dataset(InputPlan plan, long memoryBytes, int blockBytes) {
    Dataset dataset =
        new Dataset(withBlocks(plan, blockBytes), conf, cache(memoryBytes), STRICT, () -> {});
    schemas.put(dataset, plan.schema());
    return dataset;
  }

  public static InputPlan withBlocks(InputPlan plan, int blockBytes) {
    return new InputPlan(plan.files(), plan.lanes(), blockBytes, plan.layout(), plan.groupRows());
  }

  /** Every row of the input as text, lane by lane. */
  public List<String> rows(int lanes, String name) throws IOException {
    return rows(dataset(plan(lanes, name)), lanes);
  }

  /** Every row in the input's order, after its ids if it has any; "bad" for a bad one. */
  public List<String> scan(InputPlan plan, long maxBadRows) throws IOException {
    List<String> all = new ArrayList<>();
    Scan.Sink sink =
        (rows, ids, bad) -> {
          List<String> lines = text(rows, plan.schema());
          for (int i = 0; i < rows.size(); i++) {
            all.add(
                (ids.get(i).isEmpty()
                        ? ""
                        : ids.get(i).stream()
                                .map(id -> id == null ? "" : new String(Cell.bytesOf(id), UTF_8))
                                .toList()
                            + " ")
                    + (bad.get(i) ? "bad" : lines.get(i)));
          }
        };
    for (int lane = 0; lane < plan.lanes(); lane++) {
      Scan.lane(plan, conf, lane, maxBadRows, () -> {}, sink);
    }
    return all;
  }

  /**
   * Every row of a table in the input's order, as its entries by column. An entry is the number in
   * full, after its key and = where the key says more.
   */
  public List<Map<String, String>> cells(InputPlan plan) throws IOException {
    List<Map<String, String>> all = new ArrayList<>();
    Scan.Sink sink =
        (rows, ids, bad) -> {
          for (int row = 0; row < rows.size(); row++) {
            Map<String, String> cells = new HashMap<>();
            for (int entry = rows.start(row); entry < rows.end(row); entry++) {
              Column column = plan.schema().columns().get(rows.column(entry));
              cells.merge(
                  column.name(),
                  entry(column, rows.key(entry), rows.number(entry)),
                  (a, b) -> a + " " + b);
            }
            all.add(cells);
          }
        };
    for (int lane = 0; lane < plan.lanes(); lane++) {
      Scan.lane(plan, conf, lane, 0, () -> {}, sink);
    }
    return all;
  }

  private static String entry(Column column, long key, double number) {
    String text = BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    if (column.categorical() && number == 1) {
      return Long.toString(key);
    }
    boolean isImplied =
        column.isScalar() && (number == Math.rint(number) ? key == (long) number : key == 0);
    return isImplied ? text : key + "=" + text;
  }

  /** Categories with keys by name, as {@link #cells} spells them. */
  public static String keys(String... texts) {
    return Arrays.stream(texts)
        .map(text -> Long.toString(KeyScheme.NAME.ofCategory(0, text)))
        .collect(Collectors.joining(" "));
  }

  /** Each feature as {@code name:TYPE}. */
  public static List<String> types(InputPlan plan) {
    return plan.schema().columns().stream()
        .map(column -> column.name() + ":" + column.type())
        .toList();
  }

  /** The rows of each class. */
  public static Map<String, Long> classRows(LaneSurvey survey) {
    return Maps.transformValues(survey.labels(), LaneProfile.ClassCount::rows);
  }

  /** A category, as {@link #text} spells it. */
  public static String category(int column, String text) {
    return " " + KeyScheme.PLACE.ofCategory(column, text) + ":1.0";
  }

  public List<String> rows(Dataset dataset, int lanes) throws IOException {
    List<String> rows = new ArrayList<>();
    for (int lane = 0; lane < lanes; lane++) {
      rows.addAll(epoch(dataset, lane, 1, 0));
    }
    return rows;
  }

  public List<String> epoch(Dataset dataset, int lane, long seed, int epoch) throws IOException {
    int[] blockRows = dataset.survey(lane).blockRows();
    Rows rows = new Rows();
    dataset.read(lane, blockRows, seed, epoch, 0, Arrays.stream(blockRows).sum(), rows);
    return text(rows, schemas.getOrDefault(dataset, Schema.LIBSVM));
  }

  /** Rows in LibSVM's form. A number of a table has its column's place as its index. */
  public static List<String> text(Rows rows, Schema schema) {
    List<String> lines = new ArrayList<>();
    for (int row = 0; row < rows.size(); row++) {
      StringBuilder line = new StringBuilder().append(rows.label(row));
      if (rows.weight(row) != 1) {
        line.append(':').append(rows.weight(row));
      }
      for (int entry = rows.start(row); entry < rows.end(row); entry++) {
        int place = rows.column(entry);
        boolean isNumber =
            schema.isTable() && schema.columns().get(place).type() == ColumnType.NUMBER;
        line.append(' ')
            .append(isNumber ? place : rows.key(entry))
            .append(':')
            .append(rows.value(entry));
      }
      lines.add(line.toString());
    }
    return lines;
  }

  /** Distinct rows, spelled as {@link #text} spells them. */
  public static String numbered(int from, int to) {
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
