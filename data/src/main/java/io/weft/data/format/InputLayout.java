package io.weft.data.format;

import io.weft.api.Target;
import io.weft.core.Json;
import io.weft.core.settings.InputFormat;
import io.weft.data.file.InputFile;
import io.weft.data.schema.Schema;
import io.weft.data.schema.ValueType;
import java.util.List;

/**
 * All that the client decided about reading the files, so that no worker has to guess.
 *
 * @param labelled false for rows to predict, whose label and weight are not read
 * @param fileColumns the columns that any of a table's files has
 * @param ids the columns that {@link RowSource#ids} gives
 * @param numeric the columns that {@code --numeric} names
 * @param leftOut the columns that are no features, although no option says so
 * @param ambiguousDates the features that are categories because their dates may have the day or
 *     the month first
 * @param syntax what else the format's reader inferred, such as CSV's delimiter, as JSON
 */
public record InputLayout(
    InputFormat format,
    Target target,
    boolean labelled,
    Schema schema,
    List<String> fileColumns,
    List<String> ids,
    List<ValueType> idTypes,
    List<String> numeric,
    List<String> leftOut,
    List<String> ambiguousDates,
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

  /** The columns of the labels after the first, if those are read. */
  public List<String> moreLabels() {
    return readsLabel() ? schema.moreLabels() : List.of();
  }

  /** Whether a reader can start at any byte of the file. */
  public boolean isSplittable(InputFile file) {
    return !file.compressed() && FormatReader.of(format).isSplittable();
  }
}
