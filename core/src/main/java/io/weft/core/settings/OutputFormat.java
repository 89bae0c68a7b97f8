package io.weft.core.settings;

import com.google.common.base.Ascii;

/** The formats in which {@code predict} writes. */
public enum OutputFormat {
  CSV,
  PARQUET;

  /** The end of a file's name, with its dot. */
  public String suffix() {
    return "." + Ascii.toLowerCase(name());
  }
}
