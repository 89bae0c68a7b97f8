package io.weft.data.parquet;

import io.weft.data.file.InputFile;
import io.weft.data.format.Columns;
import io.weft.data.format.FormatReader;
import io.weft.data.format.InputLayout;
import io.weft.data.format.LayoutInference;
import io.weft.data.format.ReadContext;
import io.weft.data.format.RowSource;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Parquet. The first file's footer gives the columns, and a file is shared out by row groups. */
public final class ParquetFormat implements FormatReader {
  @Override
  public boolean isSplittable() {
    return false;
  }

  @Override
  public @Nullable InputLayout inferLayout(LayoutInference input) throws IOException {
    // These options are refused only when no schema is known, since a job that trains on CSV may
    // validate on Parquet under the same options.
    if (input.known() == null
        && (!input.options().header() || input.options().delimiter() != null)) {
      throw input.first().refuse("is Parquet, to which --delimiter and --no-header do not apply");
    }
    try (ParquetFile parquet = new ParquetFile(input.first(), input.opener())) {
      return input.table(new Columns(input.first(), parquet.names(), true), Map.of());
    }
  }

  @Override
  public RowSource open(InputFile file, ReadContext context) throws IOException {
    ParquetFile parquet = new ParquetFile(file, context.opener());
    try {
      return new ParquetRows(file, context, parquet);
    } catch (IOException e) {
      IOUtils.closeStream(parquet);
      throw e;
    }
  }
}
