package io.weft.data.format;

import com.google.common.base.Ascii;
import io.weft.data.csv.CsvFormat;
import io.weft.data.csv.Dialect;
import io.weft.data.file.BadInputException;
import io.weft.data.file.Format;
import io.weft.data.file.InputFile;
import io.weft.data.libsvm.LibSvmFormat;
import io.weft.data.parquet.ParquetFile;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Decides on the client how an input is read, from the options and a sample. For one thread. */
public final class LayoutInference {
  private final Configuration conf;
  private final List<InputFile> files;
  private final ReadOptions reading;
  private final @Nullable Schema known;
  private final boolean labelled;

  /**
   * Reads nothing yet.
   *
   * @param known the schema that the files must fit, or null to infer one
   */
  public LayoutInference(
      Configuration conf,
      List<InputFile> files,
      ReadOptions reading,
      @Nullable Schema known,
      boolean labelled) {
    this.conf = conf;
    this.files = files;
    this.reading = reading;
    this.known = known;
    this.labelled = labelled;
  }

  /** The layout, or null if the files hold no rows. */
  public @Nullable InputLayout infer() throws IOException {
    if (files.isEmpty()) {
      return null;
    }
    Format format = reading.format() != null ? reading.format() : formatByName();
    if (format == Format.LIBSVM) {
      return libSvm();
    }
    if (known != null && !known.isTable()) {
      throw new BadInputException(
          first()
              + " is a table, but the model's input is LibSVM. Give LibSVM, or check --format.");
    }
    return format == Format.CSV ? csv() : parquet();
  }

  private Format formatByName() throws BadInputException {
    Format format = files.get(0).formatByName();
    for (InputFile file : files) {
      if (file.formatByName() != format) {
        throw new BadInputException(
            String.format(
                "The input mixes formats: by their names, %s is %s and %s is %s. Narrow the path"
                    + " with a pattern, or if the files are all alike give --format.",
                first(),
                Ascii.toLowerCase(format.name()),
                file.path(),
                Ascii.toLowerCase(file.formatByName().name())));
      }
    }
    return format;
  }

  private @Nullable InputLayout libSvm() throws IOException {
    String asLibSvm =
        first() + " is read as LibSVM" + (reading.format() == null ? " because of its name" : "");
    String advice = " If it is a table, give --format csv or --format parquet.";
    if (known != null && known.isTable()) {
      throw new BadInputException(asLibSvm + ", but the model's input is a table." + advice);
    }
    if (!reading.mentioned().isEmpty() || !reading.header() || reading.delimiter() != null) {
      throw new BadInputException(
          asLibSvm
              + ", which has no columns for --label, --weight, --categorical, --ignore, --id,"
              + " --delimiter or --no-header."
              + advice);
    }
    return LibSvmFormat.layout(files, plain());
  }

  private @Nullable InputLayout csv() throws IOException {
    List<FileHead> heads = FileHead.sample(files, Format.CSV, plain());
    if (heads.isEmpty()) {
      return null;
    }
    List<String> mentioned = new ArrayList<>(reading.mentioned());
    if (known != null) {
      known.columns().forEach(column -> mentioned.add(column.name()));
    }
    CsvFormat shape = CsvFormat.of(heads, reading, Set.copyOf(mentioned));
    InputFile file = heads.get(0).file();
    List<String> names = reading.header() ? shape.names() : numbered(file, shape.names().size());
    return table(Format.CSV, file, names, shape.dialect());
  }

  private @Nullable InputLayout parquet() throws IOException {
    // Training on CSV may be validated on Parquet, under the same options.
    if (known == null && (!reading.header() || reading.delimiter() != null)) {
      throw new BadInputException(
          first() + " is Parquet, to which --delimiter and --no-header do not apply.");
    }
    try (ParquetFile file = ParquetFile.open(files.get(0), conf, () -> {})) {
      return table(Format.PARQUET, files.get(0), file.names(), Dialect.PLAIN);
    }
  }

  /** Names for columns that have none. Rows whose label is not read may come without it. */
  private List<String> numbered(InputFile file, int width) throws BadInputException {
    int trained = known == null || known.unnamedColumns() == 0 ? width : known.unnamedColumns();
    List<String> names =
        IntStream.rangeClosed(1, trained)
            .mapToObj(Integer::toString)
            .collect(Collectors.toCollection(ArrayList::new));
    if (known != null && width < trained && !(labelled && reading.target().hasLabel())) {
      names.remove(known.label());
    }
    if (names.size() != width) {
      throw new BadInputException(
          String.format(
              "%s has %s and the training files had %d. Without a header, columns go by their"
                  + " places: give the same ones%s.",
              file.path(),
              InputExcerpt.count(width, "column"),
              trained,
              labelled ? "" : ", with or without the label"));
    }
    return names;
  }

  private @Nullable InputLayout table(
      Format format, InputFile file, List<String> names, Dialect dialect) throws IOException {
    Columns columns = new Columns(file, names, dialect.header());
    InputLayout shape =
        new InputLayout(
            format, reading.target(), labelled, Schema.LIBSVM, names, List.of(), dialect, false);
    ColumnRoles roles = new ColumnRoles(columns, shape, reading);
    List<String> sampled = known == null ? roles.choose() : roles.match(known);
    TableSample sample = TableSample.take(files, shape.with(Schema.LIBSVM, sampled), conf);
    return sample.hasRows()
        ? shape.with(known == null ? roles.schema(sample) : roles.schema(known), roles.ids())
        : null;
  }

  /** For reading bytes before their layout is known. */
  private ReadContext plain() {
    return new ReadContext(
        InputLayout.libSvm(reading.target(), labelled, false), conf, false, () -> {});
  }

  private String first() {
    return files.get(0).path().toString();
  }
}
