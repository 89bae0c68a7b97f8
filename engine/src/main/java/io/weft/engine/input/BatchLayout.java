package io.weft.engine.input;

import io.weft.api.Table;
import io.weft.data.schema.Schema;
import io.weft.ps.keys.KeyIndex;
import io.weft.ps.table.TableGroups;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a batch must know of its model and its table, to give the trainer its parts. For one thread.
 */
public final class BatchLayout {

  final TableGroups groups;
  private final Schema schema;
  private @Nullable KeyIndex numberKeys;

  public BatchLayout(List<Table> tables, Schema schema) {
    this.groups = TableGroups.of(tables);
    this.schema = schema;
  }

  /** One set of keys, of rows that have no columns. */
  static BatchLayout plain() {
    return new BatchLayout(List.of(), Schema.LIBSVM);
  }

  /** The places of the columns that feed a group; null if all do. */
  @Nullable BitSet columnsOf(int group) {
    Set<String> names = Set.copyOf(groups.columns().get(group));
    if (names.isEmpty()) {
      return null;
    }
    BitSet places = new BitSet();
    IntStream.range(0, schema.columns().size())
        .filter(place -> names.contains(schema.columns().get(place).name()))
        .forEach(places::set);
    return places;
  }

  /**
   * The keys of the table's numbers, each in the slot that is its place in {@link Batch#numbers}.
   */
  KeyIndex numberKeys() {
    if (numberKeys == null) {
      numberKeys = new KeyIndex();
      Fields fields = new Fields(schema);
      long[] keys = FeatureKeys.ofValues(schema.columns(), schema.hashing());
      for (int place = 0; place < fields.columns.length; place++) {
        for (int field = fields.firstOf(place);
            fields.columns[place].hasNumbers() && field < fields.firstOf(place + 1);
            field++) {
          numberKeys.add(keys[field]);
        }
      }
    }
    return numberKeys;
  }
}
