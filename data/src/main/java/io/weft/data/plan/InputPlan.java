package io.weft.data.plan;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.weft.data.file.BadInputException;
import io.weft.data.file.Format;
import io.weft.data.file.InputFile;
import io.weft.data.file.Listing;
import io.weft.data.format.InputLayout;
import io.weft.data.format.LayoutInference;
import io.weft.data.format.ReadOptions;
import io.weft.data.schema.Schema;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The input's files, how to read them and the number of lanes, from which every process works out
 * the same rows. Immutable.
 */
public final class InputPlan {
  private static final int MAGIC = 0x57504c4e;

  /** Covers the way that files are cut into lanes and blocks, as well as the bytes written. */
  private static final int VERSION = 2;

  private final List<InputFile> files;
  private final int lanes;
  private final InputLayout layout;

  public InputPlan(List<InputFile> files, int lanes, InputLayout layout) {
    checkArgument(lanes > 0, "A plan needs at least one lane, not %s", lanes);
    this.files = List.copyOf(files);
    this.lanes = lanes;
    this.layout = layout;
  }

  /**
   * Lists files, folders (recursively) and globs. Empty files are skipped, and so are names that
   * start with {@code _} or {@code .} unless the path spells that out. No paths give no files. The
   * format, the dialect and the schema are inferred from a bounded sample.
   *
   * @throws BadInputException if a path leads nowhere, the input has no rows, or it does not fit
   *     the options
   */
  public static InputPlan list(Configuration conf, List<Path> paths, int lanes, ReadOptions reading)
      throws IOException {
    return plan(conf, paths, lanes, reading, null, true);
  }

  /**
   * The same for input that must fit a known schema. Columns are matched by name and others are
   * left out; the options' {@code categorical} and {@code ignore} have no say.
   *
   * @param labelled false for rows to predict, whose label and weight are neither needed nor read
   */
  public static InputPlan listAs(
      Configuration conf,
      List<Path> paths,
      int lanes,
      ReadOptions reading,
      Schema known,
      boolean labelled)
      throws IOException {
    return plan(conf, paths, lanes, reading, known, labelled);
  }

  private static InputPlan plan(
      Configuration conf,
      List<Path> paths,
      int lanes,
      ReadOptions reading,
      @Nullable Schema known,
      boolean labelled)
      throws IOException {
    if (paths.isEmpty()) {
      InputLayout none = InputLayout.libSvm(reading.target(), labelled, false);
      return new InputPlan(List.of(), lanes, known == null ? none : none.with(known, List.of()));
    }
    List<InputFile> files = Listing.of(conf, paths);
    InputLayout layout = new LayoutInference(conf, files, reading, known, labelled).infer();
    if (layout == null) {
      throw new BadInputException(
          "There are no rows in "
              + String.join(", ", paths.stream().map(Path::toString).toList())
              + ": there are no files, or they hold only headers, blank lines and comments. Check"
              + " the path; names that start with _ or . are skipped.");
    }
    return new InputPlan(files, lanes, layout);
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

  /** Reads what {@link #write} wrote, and not a byte more. Leaves the stream open. */
  public static InputPlan read(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(stream);
    if (in.readInt() != MAGIC) {
      throw new IOException("This is not an input plan. Submit the job again.");
    }
    int version = in.readInt();
    if (version != VERSION) {
      throw new IOException(
          "The input plan has format "
              + version
              + " and this Weft reads format "
              + VERSION
              + ". Use the Weft that wrote it.");
    }
    int lanes = in.readInt();
    List<InputFile> files = new ArrayList<>();
    try {
      for (int left = in.readInt(); left > 0; left--) {
        Path path = new Path(new URI(in.readUTF()));
        files.add(new InputFile(path, in.readLong(), in.readLong(), in.readBoolean()));
      }
      return new InputPlan(files, lanes, InputLayout.read(in));
    } catch (URISyntaxException | IllegalArgumentException e) {
      throw new IOException("The input plan is damaged. Submit the job again.", e);
    }
  }

  /** Writes the plan. Leaves the stream open. */
  public void write(OutputStream stream) throws IOException {
    DataOutputStream out = new DataOutputStream(stream);
    out.writeInt(MAGIC);
    out.writeInt(VERSION);
    out.writeInt(lanes);
    out.writeInt(files.size());
    for (InputFile file : files) {
      out.writeUTF(file.path().toUri().toString());
      out.writeLong(file.length());
      out.writeLong(file.modified());
      out.writeBoolean(file.compressed());
    }
    layout.write(out);
    out.flush();
  }

  public int lanes() {
    return lanes;
  }

  public Schema schema() {
    return layout.schema();
  }

  /** The columns that {@link Scan} gives beside each row. */
  public List<String> idNames() {
    return layout.ids();
  }

  public int fileCount() {
    return files.size();
  }

  /** The size of all files as they are stored. */
  public long bytes() {
    return files.stream().mapToLong(InputFile::length).sum();
  }

  /** A short hash of every file's path, length and modification time. */
  public String fingerprint() {
    Hasher hasher = Hashing.sha256().newHasher();
    for (InputFile file : files) {
      String path = file.path().toString();
      hasher.putInt(path.length()).putString(path, UTF_8);
      hasher.putLong(file.length()).putLong(file.modified());
    }
    return hasher.hash().toString().substring(0, 16);
  }

  public InputLayout layout() {
    return layout;
  }

  /** Whether a reader can start at any byte of the file. */
  boolean canCut(InputFile file) {
    return !file.compressed() && layout.format() != Format.PARQUET;
  }

  public List<InputFile> files() {
    return files;
  }
}
