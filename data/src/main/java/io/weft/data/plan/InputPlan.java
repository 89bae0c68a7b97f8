package io.weft.data.plan;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import io.weft.core.Json;
import io.weft.core.settings.InputFormat;
import io.weft.data.file.BadInputException;
import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import io.weft.data.file.Listing;
import io.weft.data.format.FormatReader;
import io.weft.data.format.InputLayout;
import io.weft.data.format.LayoutInference;
import io.weft.data.format.ReadContext;
import io.weft.data.format.ReadOptions;
import io.weft.data.format.RowSource;
import io.weft.data.schema.Schema;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The input of a built-in model: its files, how to read them, and the number of lanes. The client
 * makes it once and stages it. Every worker reads it, and works out the same rows for each lane
 * from it alone, so a lane can move to any worker at any time. Immutable.
 *
 * @param files sorted by path, and none of them empty
 * @param blockBytes how much text makes one block of a lane
 * @param groupRows by a file's URI, the rows in each of its row groups. Empty unless there are so
 *     few files that lanes must be given groups
 */
public record InputPlan(
    List<InputFile> files,
    int lanes,
    int blockBytes,
    InputLayout layout,
    Map<String, List<Long>> groupRows) {
  private static final Logger LOG = LoggerFactory.getLogger(InputPlan.class);
  private static final int MAGIC = 0x57504c4e;

  /**
   * The version of a stored plan. It must rise if the stored bytes change, or the way that files
   * are cut into lanes and blocks.
   */
  private static final int VERSION = 5;

  private static final int BLOCK_BYTES = 4 << 20;

  /**
   * A table's blocks take less text, because parsing can enlarge it: a one-letter cell becomes a
   * key of eight bytes.
   */
  private static final int TABLE_BLOCK_BYTES = 2 << 20;

  /** With this many files for each lane, whole files make lanes that are even enough. */
  private static final int FILES_PER_LANE = 4;

  public InputPlan {
    checkArgument(lanes > 0, "A plan needs at least one lane, not %s", lanes);
  }

  public InputPlan(List<InputFile> files, int lanes, int blockBytes, InputLayout layout) {
    this(files, lanes, blockBytes, layout, Map.of());
  }

  /**
   * Lists files, folders (recursively) and globs. Empty files are skipped, and so are names that
   * start with {@code _} or {@code .} unless the path spells that out. No paths give no files. The
   * format, the dialect and the schema are inferred from a bounded sample.
   *
   * @param known the schema that the input must fit, or null to infer one. Its columns are matched
   *     by name and others are left out; {@code categorical} and {@code ignore} are not used
   * @param labelled false for rows to predict, whose label and weight are neither needed nor read
   * @throws BadInputException if a path leads nowhere, the input has no rows, or it does not fit
   *     the options
   */
  public static InputPlan list(
      Configuration conf,
      List<Path> paths,
      int lanes,
      ReadOptions options,
      @Nullable Schema known,
      boolean labelled)
      throws IOException {
    List<InputFile> files = Listing.of(conf, paths);
    InputLayout layout = null;
    FileOpener opener = new FileOpener(conf, () -> {});
    if (!files.isEmpty()) {
      layout = new LayoutInference(opener, files, options, known, labelled).infer();
    } else if (paths.isEmpty()) {
      Schema schema = known == null ? Schema.LIBSVM : known;
      layout =
          new InputLayout(
              InputFormat.LIBSVM,
              options.target(),
              labelled,
              schema,
              List.of(),
              List.of(),
              List.of(),
              List.of(),
              List.of(),
              List.of(),
              "{}");
    }
    if (layout == null) {
      throw new BadInputException(
          "There are no rows in %s: there are no files, or they hold only headers, blank lines and comments. Check the path; names that start with _ or . are skipped."
              .formatted(String.join(", ", Lists.transform(paths, Path::toString))));
    }
    int blockBytes = layout.schema().isTable() ? TABLE_BLOCK_BYTES : BLOCK_BYTES;
    Map<String, List<Long>> groupRows = new TreeMap<>();
    if (labelled
        && files.size() < FILES_PER_LANE * lanes
        && !FormatReader.of(layout.format()).isSplittable()) {
      ReadContext context = new ReadContext(layout, opener, null);
      for (InputFile file : files) {
        try (RowSource source = context.open(file)) {
          groupRows.put(file.uri(), Longs.asList(source.groups()));
        }
      }
    }
    return new InputPlan(files, lanes, blockBytes, layout, groupRows);
  }

  /** Reads what {@link #write} wrote, to the stream's end. Leaves the stream open. */
  public static InputPlan read(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(stream);
    if (in.readInt() != MAGIC) {
      throw new IOException("This is not an input plan. Submit the job again.");
    }
    int version = in.readInt();
    if (version != VERSION) {
      throw new IOException(
          "The input plan has format %s and this Weft reads format %s. Use the Weft that wrote it."
              .formatted(version, VERSION));
    }
    InputPlan plan;
    try {
      plan = Json.read(new String(in.readAllBytes(), UTF_8), InputPlan.class);
    } catch (RuntimeException e) {
      throw new IOException("The input plan is damaged. Submit the job again.", e);
    }
    if (!plan.files.isEmpty()) {
      LOG.info(
          "An input has {} files of {} bytes in {} lanes, the first being {}. They are read as {}"
              + " {}. {}",
          plan.files.size(),
          plan.bytes(),
          plan.lanes,
          plan.files.get(0),
          plan.layout.format(),
          plan.layout.syntax(),
          plan.schema().describe());
    }
    return plan;
  }

  /** Writes the plan. Leaves the stream open. */
  public void write(OutputStream stream) throws IOException {
    DataOutputStream out = new DataOutputStream(stream);
    out.writeInt(MAGIC);
    out.writeInt(VERSION);
    out.write(Json.write(this).getBytes(UTF_8));
    out.flush();
  }

  /** The keys of the first file's {@code key=value} folders that the schema makes no use of. */
  public List<String> unusedFolders() {
    Schema schema = schema();
    return files.stream()
        .limit(1)
        .flatMap(file -> file.partitions().keySet().stream())
        .filter(key -> !key.equals(schema.label()) && !key.equals(schema.weight()))
        .filter(key -> schema.columns().stream().noneMatch(column -> column.name().equals(key)))
        .toList();
  }

  /** The plan of no input, with the same columns. */
  public InputPlan withoutFiles() {
    return new InputPlan(List.of(), lanes, blockBytes, layout);
  }

  public Schema schema() {
    return layout.schema();
  }

  /** The columns that {@link Scan} gives beside each row. */
  public List<String> idNames() {
    return layout.ids();
  }

  /** The size of all files as they are stored. */
  public long bytes() {
    return InputFile.totalLength(files);
  }

  /** A short hash of every file's path, length and modification time. Checkpoints hold it. */
  public String fingerprint() {
    Hasher hasher = Hashing.sha256().newHasher();
    for (InputFile file : files) {
      String path = file.path().toString();
      hasher.putInt(path.length()).putString(path, UTF_8);
      hasher.putLong(file.length()).putLong(file.modified());
    }
    return hasher.hash().toString().substring(0, 16);
  }
}
