package io.weft.engine.predict;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one file of predictions. For one thread. */
interface PredictionWriter {
  /**
   * Takes a row: its ids, as {@code Cell.toObject} gives them, and then its scores. Any may be
   * null.
   */
  void add(List<@Nullable Object> row) throws IOException;

  /**
   * Writes what is left, and returns how many cells were changed so that no spreadsheet runs them.
   */
  long finish() throws IOException;
}
