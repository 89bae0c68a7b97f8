package io.weft.data.parquet;

import io.weft.data.columnar.ColumnarFile;
import io.weft.data.columnar.ColumnarFormat;
import io.weft.data.columnar.PositionedFile;
import java.io.IOException;

/** Parquet, which is shared out by row groups. */
public final class ParquetFormat extends ColumnarFormat {
  public ParquetFormat() {
    super("Parquet");
  }

  @Override
  protected ColumnarFile read(PositionedFile bytes) throws IOException {
    return new ParquetFile(bytes);
  }
}
