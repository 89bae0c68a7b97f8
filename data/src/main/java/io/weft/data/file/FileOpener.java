package io.weft.data.file;

import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Opens input files for one reader, and holds what would be wasteful to make for each file. For one
 * thread, and one open file of text at a time.
 */
public final class FileOpener {
  public final Configuration conf;

  /** Called whenever reading has moved on. It may throw to abandon the read. */
  public final Runnable onProgress;

  /** The buffer for the lines of the open file. */
  public final LineReader lines;

  private @Nullable Codecs codecs;

  public FileOpener(Configuration conf, Runnable onProgress) {
    this.conf = conf;
    this.onProgress = onProgress;
    lines = new LineReader(onProgress);
  }

  /** The file's text, decompressed if need be. */
  public InputStream openText(InputFile file) throws IOException {
    if (!file.compressed()) {
      return file.open(conf);
    }
    if (codecs == null) {
      codecs = new Codecs(conf);
    }
    return new DecompressingStream(file, conf, codecs);
  }
}
