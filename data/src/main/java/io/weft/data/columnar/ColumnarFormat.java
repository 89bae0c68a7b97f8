package io.weft.data.columnar;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.weft.data.file.InputFile;
import io.weft.data.format.Columns;
import io.weft.data.format.FormatReader;
import io.weft.data.format.InputLayout;
import io.weft.data.format.LayoutInference;
import io.weft.data.format.ReadContext;
import io.weft.data.format.RowSource;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** A format whose files declare their columns' types, and are shared out by groups of rows. */
public abstract class ColumnarFormat implements FormatReader {
  private final String name;

  protected ColumnarFormat(String name) {
    this.name = name;
  }

  /** Reads the file's footer. It may throw anything if the file is damaged. */
  protected abstract ColumnarFile read(PositionedFile bytes) throws IOException;

  @Override
  public final boolean isSplittable() {
    return false;
  }

  @Override
  public final @Nullable InputLayout inferLayout(LayoutInference input) throws IOException {
    // These options are refused only when no schema is known, since a job that trains on CSV may
    // validate on Parquet under the same options.
    if (input.known() == null
        && (!input.options().header() || input.options().delimiter() != null)) {
      throw input
          .first()
          .refuse("is " + name + ", to which --delimiter and --no-header do not apply");
    }
    Columns columns = null;
    for (InputFile part : input.parts()) {
      List<StoredColumn> stored;
      try (PositionedFile bytes = new PositionedFile(part, input.opener(), name)) {
        stored = StoredColumn.flatten(footer(bytes).fields());
      }
      List<String> names = Lists.transform(stored, StoredColumn::name);
      if (columns == null) {
        columns = new Columns(part, names, true);
      } else {
        columns.addPart(part, names);
      }
      for (StoredColumn column : stored) {
        columns.declare(column.name(), column.type(), column.valueType());
      }
    }
    return input.table(requireNonNull(columns), Map.of());
  }

  @Override
  public final RowSource open(InputFile file, ReadContext context) throws IOException {
    PositionedFile bytes = new PositionedFile(file, context.opener(), name);
    try {
      return new ColumnarRows(bytes, footer(bytes), context);
    } catch (IOException | RuntimeException e) {
      IOUtils.closeStream(bytes);
      throw e;
    }
  }

  private ColumnarFile footer(PositionedFile bytes) throws IOException {
    try {
      return read(bytes);
    } catch (IOException | RuntimeException e) {
      throw bytes.explain(e);
    }
  }
}
