package io.weft.data.format;

import io.weft.core.Json;
import io.weft.core.settings.InputFormat;
import io.weft.data.file.BadInputException;
import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Schema;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An input whose layout the client has yet to decide. It chooses the format, and hands itself to
 * that format's {@link FormatReader#inferLayout}. For one thread.
 *
 * @param files not empty
 * @param known the schema that the files must fit, or null to infer one
 * @param labelled false for rows to predict
 */
public record LayoutInference(
    FileOpener opener,
    List<InputFile> files,
    ReadOptions options,
    @Nullable Schema known,
    boolean labelled) {

  private static final int MOST_PARTS = 128;

  /** The layout, or null if the files hold no rows. */
  public @Nullable InputLayout infer() throws IOException {
    InputFormat format = format();
    // Hive gives its files no suffix.
    boolean wantsTable = options.label() != null || (known != null && known.isTable());
    if (options.format() == null && format == InputFormat.LIBSVM && wantsTable) {
      InputFormat typed = ForeignFormats.typedFormatOf(first(), opener).orElse(null);
      if (typed != null) {
        return new LayoutInference(opener, files, options.as(typed), known, labelled).infer();
      }
    }
    for (InputFile file : files) {
      if (options.format() == null && file.formatByName() != format) {
        throw new BadInputException(
            "The input mixes formats: by their names, %s is %s and %s is %s. Narrow the path with a pattern, or if the files are all alike give --format."
                .formatted(first(), format, file, file.formatByName()));
      }
    }
    FormatReader reader = FormatReader.of(format);
    if (reader.isTable() && known != null && !known.isTable()) {
      throw first()
          .refuse("is a table, but the model's input is LibSVM. Give LibSVM, or check --format");
    }
    return reader.inferLayout(this);
  }

  /**
   * The parts whose columns make up the table's: all, or if there are many, some that are spread
   * evenly from the first to the last.
   */
  public List<InputFile> parts() {
    int count = Math.min(files.size(), MOST_PARTS);
    return IntStream.range(0, count)
        .mapToObj(i -> files.get((int) ((long) i * (files.size() - 1) / Math.max(1, count - 1))))
        .toList();
  }

  public InputFile first() {
    return files.get(0);
  }

  public boolean readsLabel() {
    return labelled && options.target().hasLabel();
  }

  /**
   * The layout of rows that have indices in place of columns.
   *
   * @param syntax any value that can be written as JSON; see {@link InputLayout#syntax(Class)}
   */
  public InputLayout indexed(Object syntax) {
    return layout(
        Schema.indexed(known == null ? options.typing().firstRelease() : known.firstRelease()),
        List.of(),
        List.of(),
        null,
        syntax);
  }

  /**
   * The layout of a table. It gives the columns their roles, and reads a sample of rows with the
   * format's reader to infer the types that the files do not declare.
   *
   * @param syntax as for {@link #indexed}
   * @return null if the files hold no rows
   */
  public @Nullable InputLayout table(Columns columns, Object syntax) throws IOException {
    ColumnRoles roles = new ColumnRoles(columns, this);
    // To see the cells as they are, the sample is read with no features and with every column in
    // use
    // as an id.
    Schema none =
        new Schema(
            List.of(),
            null,
            List.of(),
            null,
            null,
            0,
            KeyScheme.PLACE,
            options.typing().missing(),
            false);
    InputLayout asText = layout(none, columns.names(), roles.columnsRead(), null, syntax);
    TableSample sample = new TableSample(new ReadContext(asText, opener, null), files.size());
    boolean hasRows = FileHead.visitSome(files, sample::add);
    // A column that the table has gained may be in the last part alone.
    if (files.size() > FileHead.MAX_FILES) {
      sample.add(files.get(files.size() - 1));
    }
    return hasRows
        ? layout(roles.schema(sample), columns.names(), roles.ids(), roles, syntax)
        : null;
  }

  private InputFormat format() {
    return options.format() != null ? options.format() : first().formatByName();
  }

  private InputLayout layout(
      Schema schema,
      List<String> columns,
      List<String> ids,
      @Nullable ColumnRoles roles,
      Object syntax) {
    return new InputLayout(
        format(),
        options.target(),
        labelled,
        schema,
        columns,
        ids,
        roles == null ? List.of() : roles.idTypes(),
        roles == null ? List.of() : roles.numeric(),
        roles == null ? List.of() : roles.leftOut(),
        roles == null ? List.of() : roles.ambiguousDates(),
        Json.write(syntax));
  }
}
