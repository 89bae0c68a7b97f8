package io.weft.data.file;

/** How the input's files are written. TSV and other delimited text are {@link #CSV}. */
public enum Format {
  LIBSVM,
  CSV,
  PARQUET
}
