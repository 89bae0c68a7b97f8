package io.weft.data.format;

import io.weft.api.Target;
import io.weft.core.Json;
import io.weft.core.settings.InputFormat;
import io.weft.data.file.InputFile;
import io.weft.data.schema.Schema;
import java.util.List;

/**
 * All that the client decided about reading the files, so that no worker has to guess.
 *
 * @param labelled false for rows to predict, whose label and weight are not read
 * @param fileColumns the columns that every file of a table must have
 * @param ids the columns that {@link RowSource#ids} gives
 * @param syntax what else the format's reader inferred, such as CSV's delimiter, as JSON
 */
public record InputLayout(
    InputFormat format,
    Target target,
    boolean labelled,
    Schema schema,
    List<String> fileColumns,
    List<String> ids,
    String syntax) {

  /**
   * The format's own findings, such as CSV's dialect, which its reader passed to {@link
   * LayoutInference} as {@code syntax}.
   */
  public <T> T syntax(Class<T> type) {
    return Json.read(syntax, type);
  }

  public boolean readsLabel() {
    return labelled && target.hasLabel();
  }

  /** Whether a reader can start at any byte of the file. */
  public boolean isSplittable(InputFile file) {
    return !file.compressed() && FormatReader.of(format).isSplittable();
  }
}
