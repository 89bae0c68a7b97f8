package io.weft.data.format;

import io.weft.core.Json;
import io.weft.core.settings.InputFormat;
import io.weft.data.file.BadInputException;
import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import io.weft.data.schema.Schema;
import java.io.IOException;
import java.util.List;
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

  /** The layout, or null if the files hold no rows. */
  public @Nullable InputLayout infer() throws IOException {
    InputFormat format = format();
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
    return layout(Schema.LIBSVM, List.of(), List.of(), syntax);
  }

  /**
   * The layout of a table. It gives the columns their roles, and reads a sample of rows with the
   * format's reader to tell numbers from categories.
   *
   * @param syntax as for {@link #indexed}
   * @return null if the files hold no rows
   */
  public @Nullable InputLayout table(Columns columns, Object syntax) throws IOException {
    ColumnRoles roles = new ColumnRoles(columns, this);
    // To see the cells as text, the sample is read with no features (an empty schema, as LibSVM
    // has) and with every column in use as an id.
    InputLayout asText = layout(Schema.LIBSVM, columns.names(), roles.columnsRead(), syntax);
    TableSample sample = new TableSample(new ReadContext(asText, opener, null), files.size());
    return FileHead.visitSome(files, sample::add)
        ? layout(roles.schema(sample), columns.names(), roles.ids(), syntax)
        : null;
  }

  private InputFormat format() {
    return options.format() != null ? options.format() : first().formatByName();
  }

  private InputLayout layout(Schema schema, List<String> columns, List<String> ids, Object syntax) {
    return new InputLayout(
        format(), options.target(), labelled, schema, columns, ids, Json.write(syntax));
  }
}
