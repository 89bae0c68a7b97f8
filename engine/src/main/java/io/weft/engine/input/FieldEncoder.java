package io.weft.engine.input;

import io.weft.api.ColumnType;
import io.weft.core.FatalException;
import io.weft.core.features.Column;
import io.weft.core.features.Encoding;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import java.util.Arrays;

/**
 * Gives one feature for each of a table's fields, under the field's number, and categories under
 * their hashes.
 */
final class FieldEncoder implements Encoder.RowEncoder {
  private final boolean imputes;
  private final Fields fields;
  private final Encoding.Scale[] scales;
  private final double[] numbers;

  /** See {@link Encoder.Style#IMPUTED}. Otherwise numbers are standardised. */
  FieldEncoder(boolean imputes, Schema schema, Encoding encoding) {
    this.imputes = imputes;
    fields = new Fields(schema);
    scales = encoding.columns().toArray(Encoding.Scale[]::new);
    numbers = new double[scales.length];
  }

  @Override
  public void addFeatures(Rows raw, int row, Rows into) {
    if (imputes) {
      impute(raw, row, into);
      return;
    }
    for (int entry = raw.start(row); entry < raw.end(row); entry++) {
      int place = raw.column(entry);
      long key = raw.key(entry);
      int field = fields.numberOf(place, key);
      if (field != Fields.NONE) {
        into.addEntry(place, field, scales[field].apply(raw.number(entry)));
      } else {
        // A sparse element's index could be another column's field, so it is hashed.
        boolean isHash =
            fields.columns[place].categorical() || fields.columns[place].type() == ColumnType.MAP;
        into.addEntry(place, isHash ? key : FeatureKeys.cross(place + 1L, key), raw.value(entry));
      }
    }
  }

  private void impute(Rows raw, int row, Rows into) {
    Arrays.setAll(numbers, field -> scales[field].mean());
    for (int entry = raw.start(row); entry < raw.end(row); entry++) {
      int field = fields.numberOf(raw.column(entry), raw.key(entry));
      if (field == Fields.NONE) {
        Column column = fields.columns[raw.column(entry)];
        throw new FatalException(
            "Column %s has more than the %s elements that this model takes. Make its vectors equally long, with at most 65,536 elements."
                .formatted(column.name(), column.size()));
      }
      numbers[field] = raw.number(entry);
    }
    for (int place = 0; place < fields.columns.length; place++) {
      for (int field = fields.firstOf(place); field < fields.firstOf(place + 1); field++) {
        into.addEntry(place, field, (float) numbers[field]);
      }
    }
  }
}
