package io.weft.engine.input;

import io.weft.core.features.Column;
import io.weft.data.schema.Schema;
import java.util.stream.IntStream;

/** Finds the {@linkplain Column#firstFields field} of a parsed entry. Immutable. */
final class Fields {
  /** In place of a field, for an entry that is no field's number. */
  static final int NONE = -1;

  /** For a list or vector, whose entries have the fields that their keys give. */
  private static final int BY_KEY = -2;

  final Column[] columns;
  private final int[] first;

  /** For each column, the field of all its entries, or {@link #NONE}, or {@link #BY_KEY}. */
  private final int[] onlyField;

  Fields(Schema schema) {
    columns = schema.columns().toArray(Column[]::new);
    first = Column.firstFields(schema.columns());
    onlyField =
        IntStream.range(0, columns.length)
            .map(
                place ->
                    columns[place].size() > 0
                        ? BY_KEY
                        : columns[place].hasNumbers() ? first[place] : NONE)
            .toArray();
  }

  int count() {
    return first[columns.length];
  }

  int firstOf(int place) {
    return first[place];
  }

  /** The field whose number an entry is, or {@link #NONE} for a category or a sparse entry. */
  int numberOf(int place, long key) {
    if (onlyField[place] != BY_KEY) {
      return onlyField[place];
    }
    return key < columns[place].size() ? first[place] + (int) key : NONE;
  }
}
