package io.weft.data.schema;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a table's columns mean. It is saved with a model, and needs no Hadoop.
 *
 * @param columns the features in order; none for LibSVM
 * @param label the label's column, also where the model leaves it out
 * @param weight the column of row weights
 * @param unnamedColumns how many columns the training files had if they had no header, or else 0.
 *     Such columns are named 1, 2, ...
 */
public record Schema(
    List<Column> columns, @Nullable String label, @Nullable String weight, int unnamedColumns) {
  /** Input that has indices in place of columns. */
  public static final Schema LIBSVM = new Schema(List.of(), null, null, 0);

  /** A feature: a number, or a category. */
  public record Column(String name, boolean categorical) {}

  public Schema {
    columns = List.copyOf(columns);
  }

  public boolean isTable() {
    return !columns.isEmpty();
  }

  /** The key of a category in the feature column at that place, from 0. */
  public static long keyOf(int column, String category) {
    byte[] bytes = category.getBytes(UTF_8);
    return Cell.hash(column, bytes, 0, bytes.length);
  }

  /**
   * Appends a table's row with label 0 and weight 1, read by the rules for files.
   *
   * @param cells by column name: a String, Number, Boolean, or null if missing. Others are ignored
   * @throws IllegalArgumentException if a column is absent or a number is bad; nothing is appended
   */
  public void addRow(Map<String, ?> cells, Rows into) {
    checkArgument(isTable(), "LibSVM input has indices, not named columns.");
    Row row = new Row();
    Cell cell = new Cell(Cell.DecimalMark.POINT);
    for (int place = 0; place < columns.size(); place++) {
      Column column = columns.get(place);
      checkArgument(
          cells.containsKey(column.name()),
          "The row has no column %s. Give it, as null if it is missing.",
          column.name());
      Object value = cells.get(column.name());
      if (value instanceof Number number && !column.categorical()) {
        cell.setNumber(number.floatValue());
      } else {
        cell.setText(value instanceof Number n ? Decimal.text(n) : Objects.toString(value, ""));
      }
      try {
        cell.addTo(row, place, column);
      } catch (BadRowException e) {
        throw new IllegalArgumentException(e.what + ".", e);
      }
    }
    row.appendTo(into);
  }

  /** A line or two for the user. */
  public String describe() {
    if (!isTable()) {
      return "LibSVM: indices and values are used as they are.";
    }
    List<String> kinds = new ArrayList<>();
    for (boolean categorical : List.of(false, true)) {
      List<String> names =
          columns.stream().filter(c -> c.categorical() == categorical).map(Column::name).toList();
      if (!names.isEmpty()) {
        String kind = categorical ? " categorical (" : " numeric (";
        kinds.add(names.size() + kind + InputExcerpt.names(names, 8) + ")");
      }
    }
    return (label == null ? "" : "Label: " + InputExcerpt.name(label) + ". ")
        + (weight == null ? "" : "Weight: " + InputExcerpt.name(weight) + ". ")
        + ("Features: " + String.join("; ", kinds) + ".");
  }
}
