package io.weft.engine.input;

import com.google.common.collect.Lists;
import com.google.common.primitives.Floats;
import io.weft.api.ColumnType;
import io.weft.core.FatalException;
import io.weft.core.features.Column;
import io.weft.core.features.Encoding;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Gives one feature for each of a table's fields, under the field's number, and categories under
 * their hashes.
 */
final class FieldEncoder implements Encoder.RowEncoder {
  private final boolean imputes;
  private final Fields fields;
  private final Encoding.Scale[] scales;

  // The entries of an imputed row in which every number is missing.
  private final int[] places;
  private final long[] keys;
  private final float[] means;

  /** See {@link Encoder.Style#IMPUTED}. Otherwise numbers are standardised. */
  FieldEncoder(boolean imputes, Schema schema, Encoding encoding) {
    this.imputes = imputes;
    fields = new Fields(schema);
    scales = encoding.columns().toArray(Encoding.Scale[]::new);
    places =
        IntStream.range(0, fields.columns.length)
            .flatMap(
                place ->
                    IntStream.range(fields.firstOf(place), fields.firstOf(place + 1))
                        .map(field -> place))
            .toArray();
    keys = LongStream.range(0, scales.length).toArray();
    means = Floats.toArray(Lists.transform(encoding.columns(), Encoding.Scale::mean));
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
    int first = into.addEntries(means.length);
    System.arraycopy(places, 0, into.columns(), first, means.length);
    System.arraycopy(keys, 0, into.keys(), first, means.length);
    System.arraycopy(means, 0, into.values(), first, means.length);
    for (int entry = raw.start(row); entry < raw.end(row); entry++) {
      int field = fields.numberOf(raw.column(entry), raw.key(entry));
      if (field == Fields.NONE) {
        Column column = fields.columns[raw.column(entry)];
        throw new FatalException(
            "Column %s has more than the %s elements that this model takes. Make its vectors equally long, with at most 65,536 elements."
                .formatted(column.name(), column.size()));
      }
      into.values()[first + field] = (float) raw.number(entry);
    }
  }
}
