package io.weft.data.schema;

import io.weft.api.ColumnType;
import io.weft.core.features.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a table's columns mean. It is saved with a model, and needs no Hadoop.
 *
 * @param columns the features in order; none for LibSVM
 * @param label the label's column, also where the model leaves it out
 * @param moreLabels the columns of any further labels
 * @param weight the column of row weights
 * @param group the column that says which rows belong together
 * @param unnamedColumns how many columns the training files had if they had no header, or else 0.
 *     Such columns are named 1, 2, ...
 * @param missing the texts of {@code --missing}; null for the usual ones
 * @param firstRelease whether to read as release 0.1.0 did: numbers as floats, a class that is a
 *     number by its value, and compressed files dealt to many lanes
 */
public record Schema(
    List<Column> columns,
    @Nullable String label,
    List<String> moreLabels,
    @Nullable String weight,
    @Nullable String group,
    int unnamedColumns,
    KeyScheme hashing,
    @Nullable List<String> missing,
    boolean firstRelease) {
  /** Input that has indices in place of columns. */
  public static final Schema LIBSVM = indexed(false);

  public Schema {
    columns = List.copyOf(columns);
  }

  public static Schema indexed(boolean firstRelease) {
    return new Schema(
        List.of(), null, List.of(), null, null, 0, KeyScheme.PLACE, null, firstRelease);
  }

  public boolean isTable() {
    return !columns.isEmpty();
  }

  /** A line or two for the user. */
  public String describe() {
    if (!isTable()) {
      return "LibSVM: rows have indices in place of columns.";
    }
    List<String> kinds = new ArrayList<>();
    for (ColumnType type : ColumnType.values()) {
      List<String> names =
          columns.stream().filter(c -> c.type() == type).map(Column::name).toList();
      if (!names.isEmpty()) {
        kinds.add(
            "%s %s (%s)".formatted(names.size(), wordFor(type), InputExcerpt.names(names, 8)));
      }
    }
    return (label == null ? "" : "Label: " + InputExcerpt.name(label) + ". ")
        + (weight == null ? "" : "Weight: " + InputExcerpt.name(weight) + ". ")
        + ("Features: " + String.join("; ", kinds) + ".");
  }

  private static String wordFor(ColumnType type) {
    return switch (type) {
      case NUMBER -> "numeric";
      case CATEGORY -> "categorical";
      case TIME -> "time";
      case CATEGORY_LIST -> "list of categories";
      case NUMBER_LIST -> "list of numbers";
      case MAP -> "map";
      case VECTOR -> "vector";
    };
  }

  /** This schema with more features after its own. */
  public Schema plus(List<Column> more) {
    return new Schema(
        Stream.concat(columns.stream(), more.stream()).toList(),
        label,
        moreLabels,
        weight,
        group,
        unnamedColumns,
        hashing,
        missing,
        firstRelease);
  }

  /**
   * This schema, with another's weight and group where it has none. So a chain keeps them over a
   * day whose files lack them.
   */
  public Schema orRolesOf(Schema other) {
    return new Schema(
        columns,
        label,
        moreLabels,
        weight == null ? other.weight : weight,
        group == null ? other.group : group,
        unnamedColumns,
        hashing,
        missing,
        firstRelease);
  }
}
