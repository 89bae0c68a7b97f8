package io.weft.data.format;

import io.weft.data.csv.CsvRows;
import io.weft.data.file.Codecs;
import io.weft.data.file.DecompressingStream;
import io.weft.data.file.InputFile;
import io.weft.data.file.LineReader;
import io.weft.data.libsvm.LibSvmRows;
import io.weft.data.parquet.ParquetRows;
import io.weft.data.schema.Categories;
import io.weft.data.schema.Labels;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Opens an input's files, one at a time, and holds what their readers share. For one thread. */
public final class ReadContext {
  public final InputLayout layout;
  public final Configuration conf;
  public final Runnable onProgress;
  public final Labels labels;
  public final @Nullable Categories categories;
  final LineReader lines;
  private @Nullable Codecs codecs;

  public ReadContext(
      InputLayout layout, Configuration conf, boolean keepsCategories, Runnable onProgress) {
    this.layout = layout;
    this.conf = conf;
    this.onProgress = onProgress;
    labels = new Labels(layout.target());
    categories = keepsCategories ? new Categories(layout.schema()) : null;
    lines = new LineReader(onProgress);
  }

  public RowSource open(InputFile file) throws IOException {
    return switch (layout.format()) {
      case LIBSVM -> new LibSvmRows(file, this);
      case CSV -> new CsvRows(file, this);
      case PARQUET -> ParquetRows.open(file, this);
    };
  }

  public InputStream openText(InputFile file) throws IOException {
    if (!file.compressed()) {
      return file.open(conf);
    }
    if (codecs == null) {
      codecs = new Codecs(conf);
    }
    return DecompressingStream.open(file, conf, codecs);
  }
}
