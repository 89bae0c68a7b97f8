package io.weft.data;

import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Opens an input's files, one at a time, and holds what their readers share. For one thread. */
final class Sources {
  final InputLayout layout;
  final Configuration conf;
  final Runnable onProgress;
  final Labels labels;
  final @Nullable Categories categories;
  final LineReader lines;
  private @Nullable Codecs codecs;

  Sources(InputLayout layout, Configuration conf, boolean keepsCategories, Runnable onProgress) {
    this.layout = layout;
    this.conf = conf;
    this.onProgress = onProgress;
    labels = new Labels(layout.target());
    categories = keepsCategories ? new Categories(layout.schema()) : null;
    lines = new LineReader(onProgress);
  }

  RowSource open(InputFile file) throws IOException {
    return switch (layout.format()) {
      case LIBSVM -> new LibSvmRows(file, this);
      case CSV -> new CsvRows(file, this);
      case PARQUET -> ParquetRows.open(file, this);
    };
  }

  InputStream openText(InputFile file) throws IOException {
    if (!file.compressed()) {
      return file.open(conf);
    }
    if (codecs == null) {
      codecs = new Codecs(conf);
    }
    return DecompressingStream.open(file, conf, codecs);
  }
}
