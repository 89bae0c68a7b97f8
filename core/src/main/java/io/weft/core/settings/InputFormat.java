package io.weft.core.settings;

/** How the input's bytes are read as rows. */
public enum InputFormat {
  LIBSVM,
  CSV,
  PARQUET,

  /** For a user's own program: whole files, whatever they hold. */
  FILES
}
