package io.weft.data.columnar;

import io.weft.api.ColumnType;
import io.weft.data.format.Columns;
import io.weft.data.schema.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One column of a table, and the leaves of a file's schema that hold it. A struct's fields are
 * columns named {@code a.b}, and so are those of the structs in a list, each as a list.
 *
 * @param type empty if no feature can be made of it
 * @param leaves one for a value or a list; a map's keys and values; or a vector's four fields
 */
record StoredColumn(
    String name,
    Optional<ColumnType> type,
    Layout layout,
    List<Integer> leaves,
    ValueType valueType) {
  private StoredColumn(
      String name, Optional<ColumnType> type, Layout layout, List<Integer> leaves) {
    this(name, type, layout, leaves, ValueType.TEXT);
  }

  /** How the leaves make a cell. */
  enum Layout {
    VALUE,
    LIST,
    MAP,
    VECTOR
  }

  /** The fields of the struct as which Spark ML stores a vector. */
  private static final List<String> VECTOR_FIELDS = List.of("type", "size", "indices", "values");

  static List<StoredColumn> flatten(List<StoredField> fields) {
    List<StoredColumn> columns = new ArrayList<>();
    for (StoredField field : fields) {
      add(
          field.name().isEmpty() ? Columns.unnamed(columns.size()) : field.name(),
          field,
          false,
          columns);
    }
    return columns;
  }

  private static void add(String name, StoredField field, boolean inList, List<StoredColumn> into) {
    List<StoredField> children = field.children();
    if (field.isValue()) {
      into.add(
          new StoredColumn(
              name,
              Optional.of(inList ? listOf(field) : typeOf(field)),
              inList ? Layout.LIST : Layout.VALUE,
              List.of(field.leaf()),
              inList ? ValueType.TEXT : field.type()));
    } else if (field.shape() == StoredField.Shape.LIST) {
      add(name, children.get(0), true, into);
    } else if (!inList && isVector(field)) {
      List<Integer> leaves =
          children.stream()
              .map(child -> (child.isValue() ? child : child.children().get(0)).leaf())
              .toList();
      into.add(new StoredColumn(name, Optional.of(ColumnType.VECTOR), Layout.VECTOR, leaves));
    } else if (field.shape() == StoredField.Shape.STRUCT) {
      children.forEach(child -> add(name + "." + child.name(), child, inList, into));
    } else if (field.shape() == StoredField.Shape.MAP
        && children.size() == 2
        && children.stream().allMatch(StoredField::isValue)) {
      ColumnType type =
          typeOf(children.get(1)) == ColumnType.NUMBER ? ColumnType.MAP : ColumnType.CATEGORY_LIST;
      into.add(
          new StoredColumn(
              name,
              Optional.of(type),
              Layout.MAP,
              children.stream().map(StoredField::leaf).toList()));
    } else {
      into.add(new StoredColumn(name, Optional.empty(), Layout.LIST, List.of()));
    }
  }

  private static boolean isVector(StoredField field) {
    List<StoredField> children = field.children();
    return field.shape() == StoredField.Shape.STRUCT
        && children.stream().map(StoredField::name).toList().equals(VECTOR_FIELDS)
        && children.stream().limit(2).allMatch(StoredField::isValue)
        && children.stream()
            .skip(2)
            .allMatch(
                list -> list.shape() == StoredField.Shape.LIST && list.children().get(0).isValue());
  }

  private static ColumnType typeOf(StoredField value) {
    return switch (value.shape()) {
      case WHOLE, REAL -> ColumnType.NUMBER;
      case TIME -> ColumnType.TIME;
      default -> ColumnType.CATEGORY;
    };
  }

  /** A list of whole numbers is taken for one of ids. */
  private static ColumnType listOf(StoredField value) {
    return value.shape() == StoredField.Shape.REAL
        ? ColumnType.NUMBER_LIST
        : ColumnType.CATEGORY_LIST;
  }
}
