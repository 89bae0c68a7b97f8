package io.weft.engine.input;

import io.weft.core.features.Column;
import io.weft.data.schema.Schema;

/** Finds the {@linkplain Column#firstFields field} of a parsed entry. Immutable. */
final class Fields {
  /** In place of a field, for an entry that is no field's number. */
  static final int NONE = -1;

  final Column[] columns;
  private final int[] first;

  Fields(Schema schema) {
    columns = schema.columns().toArray(Column[]::new);
    first = Column.firstFields(schema.columns());
  }

  int count() {
    return first[columns.length];
  }

  int firstOf(int place) {
    return first[place];
  }

  /** The field whose number an entry is, or {@link #NONE} for a category or a sparse entry. */
  int numberOf(int place, long key) {
    Column column = columns[place];
    if (column.size() > 0) {
      return key < column.size() ? first[place] + (int) key : NONE;
    }
    return column.hasNumbers() ? first[place] : NONE;
  }
}
